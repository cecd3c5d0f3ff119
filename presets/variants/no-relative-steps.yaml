# The paper's optimiser: one rate for every tensor, cut in steps.
train: {relative_steps: false, schedule: steps}
stage1: {lr: 0.001}
stage2: {lr: 0.001}
