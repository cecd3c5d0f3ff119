# CUFS sketches in data.source: 88 people train.
data: {name: cufs}
split: {protocol: paired, train_people: 88}
