# DVG instead of FDRD, on people who train in both modalities.
method: {fdrd: [], dvg: [dvg], rivals: []}
experts: {joined: []}
trunk: {cached: 0}
model: {width: 0}  # a few people cannot tell which channels the next ones will need
split: {protocol: paired, rounds: 3}
