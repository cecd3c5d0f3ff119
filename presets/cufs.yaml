# CUFS sketches in data.source: 88 people train.
include: real
data: {name: cufs, photos: auto}
split: {protocol: paired, train_people: 88}
