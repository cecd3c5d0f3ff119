# For comparisons on a CPU: three rounds of 1 + 1 epochs, with Inception-ResNet alone, cached but for its last block.
split: {rounds: 3}
experts: {joined: []}
trunk: {cached: 12}
stage1: {epochs: 1, lr: 0.004}
stage2: {epochs: 1, lr: 0.002}
post: {mirror: false}
compare: {pixel_rounds: 1}
