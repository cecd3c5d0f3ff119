# RetinaFace, Inception-ResNet-v1 and the schedule for real faces. Part of every real set's preset.
include: recipe
align: {detector: retinaface, size: 160, margin: 0.16}
pretrain: {backbone: inception_resnet_v1, mode: load}
model: {frozen: 7, width: 512, hidden: 128, latent: 64}
loss: {scale: 24}
augment: {warp: 0.04, colour: 0.2}
train: {batch: 32}
stage1: {epochs: 2, lr: 0.012}
stage2: {epochs: 1, lr: 0.006}
post: {shrinkage: 5}
dvg_generator:
  size: 128
  width: 32
  latent: 128
  pairs_a_person: 0
  steps: 20000
  lr: 0.0002
  batch: 8
  judged: 8
  warm_up: 0.5
  weights: {reconstruction: 1, kl: 1, alignment: 2, identity_pair: 4, identity_reconstruction: 40, diversity: 3, adversarial: 10}
dvg_sample: {pairs: 100000}
dvg_train: {steps: 2000, lr: 0.004, batch: 32}
