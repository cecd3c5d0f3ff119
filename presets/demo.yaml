# Drawn faces and two small experts. Runs offline, in minutes.
data: {name: demo}
align: {detector: foreground, size: 64}
pretrain: {backbone: tiny, mode: demo}
experts: {joined: [gradients]}
trunk: {cached: 0}
bundle: {tuned_from: 0}
model: {split: 2, frozen: 0, width: 64, hidden: 32, latent: 16}
loss: {scale: 16}
augment: {warp: 0.02, colour: 0.3}
train: {batch: 16}
stage1: {epochs: 4, lr: 0.02}
stage2: {epochs: 4, lr: 0.01}
post: {shrinkage: 1}
dvg_generator:
  size: 32
  width: 8
  latent: 12
  steps: 500
  lr: 0.003
  judged: 4
  weights: {reconstruction: 16, identity_reconstruction: 100, diversity: 10}
dvg_sample: {pairs: 500}
dvg_train: {steps: 60, lr: 0.01, batch: 16}
