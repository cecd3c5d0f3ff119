# CUFSF sketches and FERET photos in data.source: 700 people train.
data: {name: cufsf}
split: {protocol: paired, train_people: 700}
