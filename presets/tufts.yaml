# Tufts thermal faces in data.source: 50 people train. Name a file in align.landmarks.
data: {name: tufts}
align: {detector: landmarks}
split: {protocol: paired, train_people: 50, verify: pictures}
