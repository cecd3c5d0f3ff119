# DVG for a CPU: a narrow generator at 64 px, 5,000 pairs, and a short tuning of the last blocks.
include: dvg
trunk: {cached: 11}
train: {batch: 16}
dvg_generator:
  size: 64
  width: 8
  latent: 32
  steps: 500
  lr: 0.002
  batch: 8
  judged: 2
  weights: {alignment: 5, identity_reconstruction: 20, diversity: 0.2}
dvg_sample: {pairs: 5000}
dvg_train: {steps: 60, lr: 0.004, batch: 16}
