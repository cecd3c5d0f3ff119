# Train on CUFSF in data.source, and test on IIIT-D's viewed sketches in data.test_source.
data: {name: cufsf, test_name: iiitd-sketch}
split: {protocol: paired, rounds: 1}
