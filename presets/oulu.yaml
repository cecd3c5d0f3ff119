# Oulu-CASIA in data.source: 20 people train, and 20 are tested.
data: {name: oulu}
split: {protocol: paired, train_people: 20, test_people: 20, verify: pictures}
