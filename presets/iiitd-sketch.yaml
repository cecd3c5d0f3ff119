# Train on CUFSF in data.source, and test on IIIT-D's viewed sketches in data.test_source.
include: real
data: {name: cufsf, test_name: iiitd-sketch, photos: auto}
split: {protocol: paired, rounds: 1}
