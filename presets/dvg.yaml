# DVG instead of FDRD, on people who train in both modalities.
method: {fdrd: [], dvg: [dvg]}
split: {protocol: paired, rounds: 3}
