# The ready models' adapter: on everybody, to be shipped, and on each half, to be measured.
ready: {fitted_on: [all, dev, other]}
