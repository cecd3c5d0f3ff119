# For the paper's tables: its settings, over three rounds of 5 + 5 epochs that train the last six residual units.
include: paper
split: {rounds: 3}
trunk: {cached: 11}
train: {score_every: 0}
compare: {pixel_rounds: 1}
stage1: {epochs: 5}
stage2: {epochs: 5}
