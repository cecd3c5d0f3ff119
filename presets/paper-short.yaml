# For the paper's tables on a CPU: its settings with a narrow head, over three rounds of 5 + 5 epochs.
# Only the backbone's last block trains, and so it can take the paper's whole rate.
include: paper
split: {rounds: 3}
trunk: {cached: 12}
model: {width: 128, hidden: 128}
train: {backbone_rate: 1, score_every: 0}
compare: {pixel_rounds: 1}
stage1: {epochs: 5}
stage2: {epochs: 5}
