# Oulu-CASIA in data.source: 20 people train, and 20 are tested.
include: real
data: {name: oulu, photos: auto}
split: {protocol: paired, train_people: 20, test_people: 20, verify: pictures}
