# DVG for a CPU: a narrow generator at 64 px, 5,000 pairs, and a short tuning of the last blocks.
include: dvg
trunk: {cached: 11}
train: {batch: 16}
dvg_generator:
  size: 64
  width: 8
  latent: 12
  steps: 3000
  lr: 0.002
  batch: 8
  judged: 2
  warm_up: 0.8
  weights: {reconstruction: 4}  # a sum over a quarter of the pixels
dvg_sample: {pairs: 5000}
dvg_train: {steps: 160, lr: 0.002, batch: 32}
