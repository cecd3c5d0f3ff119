# The paper's own settings, with none of our additions. Meant for a GPU.
experts: {joined: []}
trunk: {cached: 0, instance_norm: 0}
model: {hidden: 512, frozen: 0, fold_norm: false, closed_form_start: false}
loss:
  classifier: linear
  within_modality: false
  centre_reduction: mean
  element_means: true
  detach_modality: true
  weights:
    identity: 1
    centre: 1
    modality: 1
    cvae_error: 1
    cvae_kl: 1
    restoration: 1
    consistency_distance: 1
    consistency_identity: 1
    consistency_modality: 1
    distillation: 0
augment: {warp: 0, colour: 0}
train: {batch: 64, schedule: steps, relative_steps: false, backbone_rate: 0.02, score_every: 10}
stage1: {epochs: 100, lr: 0.001, lambda: 1}
stage2: {epochs: 100, lr: 0.001, lambda: 1}
post: {mirror: false, centre: false, whiten: false, detail: 0}
rivals:
  center_loss: {lr: 0.001}
  cosface: {lr: 0.001}
  arcface: {lr: 0.001}
  magface: {lr: 0.001}
  adaface: {lr: 0.001}
  cavinet: {lr: 0.001}
  multitask: {lr: 0.001}
  mmd_aae: {lr: 0.001}
  dann: {lr: 0.001}
  sagnet: {lr: 0.001}
  ddg: {lr: 0.001}
  cirl: {lr: 0.001}
