# For comparisons on a CPU: three rounds of 1 + 1 epochs, with all but Inception-ResNet's last block cached.
split: {rounds: 3}
trunk: {cached: 12}
stage1: {epochs: 1, lr: 0.004}
stage2: {epochs: 1, lr: 0.002}
post: {mirror: false}
compare: {pixel_rounds: 1}
