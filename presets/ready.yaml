# The ready models' adapter: on everybody, to be shipped, and on each half, to be measured.
ready: {fitted_on: [all, dev, other]}
post:  # the shares that the shipped adapter has. With others it is another model, whose galleries are not the same
  experts:
    w600k_mbf: {shrinkage: 2, quality: 1.5, photo_quality: 1.5}
    siglip2: {weight: 1.25, between: 0}
