# CUFSF sketches and FERET photos in data.source: 700 people train.
include: real
data: {name: cufsf, photos: auto}
split: {protocol: paired, train_people: 700}
