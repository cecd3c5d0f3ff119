# Drawn faces and a small backbone. Runs offline, in minutes.
include: recipe
data: {name: demo, source: presets/auto, photos: auto}
align: {detector: foreground, weights: presets/auto, landmarks: presets/auto, size: 64, margin: 0.16}
pretrain:
  backbone: tiny
  mode: demo
  weights: presets/auto
  source: presets/auto
  pairs: presets/auto
  epochs: 6
  lr: 0.01
  batch: 64
  shards: 2
model: {frozen: 0, width: 64, hidden: 32, latent: 16}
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
  pairs_a_person: 0
  steps: 500
  lr: 0.003
  batch: 8
  judged: 4
  warm_up: 0.5
  weights: {reconstruction: 16, kl: 1, alignment: 2, identity_pair: 4, identity_reconstruction: 100, diversity: 10, adversarial: 10}
dvg_sample: {pairs: 500}
dvg_train: {steps: 60, lr: 0.01, batch: 16}
