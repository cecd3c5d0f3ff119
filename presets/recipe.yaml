# What every preset starts from: the recipe for real faces. params.yaml says what each param means.
method: {fdrd: [fdrd], dvg: [], rivals: []}
data:
  source: presets/auto
  test_name: none
  test_source: presets/auto
  photos: auto
  subset: all
  most_pictures: 0
  demo_people: 40
  demo_pictures: 8
align: {detector: retinaface, weights: presets/auto, landmarks: presets/auto, size: 160, margin: 0.16, template: false}
split:
  protocol: unpaired
  official: none
  rounds: 10
  seed: 0
  only: []
  train_people: 0
  test_people: 0
  gallery_pictures: 0
  verify: people
pretrain:
  backbone: inception_resnet_v1
  mode: load
  weights: presets/auto
  source: presets/auto
  pairs: presets/auto
  epochs: 6
  lr: 0.01
  batch: 64
  shards: 2
  seed: 0
  augment: {warp: 0.01, colour: 0.05}
experts:
  joined: [w600k_mbf, siglip2]
  onnx: presets/auto
  timm: timm/resnet50.a1_in1k
  transformers: facebook/dinov2-small
trunk: {cached: 11, instance_norm: 0}
model:
  structure: drd
  split: 0
  cvae: true
  two_stage: true
  frozen: 7
  fold_norm: true
  closed_form_start: true
  width: 512
  hidden: 128
  latent: 64
loss:
  classifier: cosine
  scale: 24
  margin: 0.2
  within_modality: true
  centre_reduction: mean
  element_means: false
  detach_modality: false
  weights:
    identity: 1
    centre: 1
    modality: 0.3
    cvae_error: 1
    cvae_kl: 0.01
    restoration: 1
    consistency_distance: 0.5
    consistency_identity: 0.1
    consistency_modality: 0.1
    distillation: 6
    adversary: 0
    triplet: 1
augment: {warp: 0.04, colour: 0.2}
train: {batch: 32, seed: 0, schedule: cosine, relative_steps: true, backbone_rate: 1, score_every: 0}
stage1: {epochs: 1, lr: 0.012, lambda: 1}
stage2: {epochs: 1, lr: 0.006, lambda: 1}
post:
  mirror: true
  centre: true
  whiten: true
  weight: 1
  shrinkage: 5
  detail: 1
  detail_shrinkage: 0.5
  width: 1024
  within_pairs: 4
  between_pairs: 1
  experts:
    w600k_mbf: {weight: 2, shrinkage: 5, quality: 2, photo_quality: 0, detail: 0, detail_shrinkage: 0.3}
    siglip2: {weight: 1.2, shrinkage: 2, between: 0.1, detail: 1, detail_shrinkage: 0.7}
    buffalo_l: {weight: 2, shrinkage: 5, quality: 2, photo_quality: 0, detail: 0, detail_shrinkage: 0.3}
    onnx: {weight: 2, shrinkage: 2, quality: 0, detail: 0, detail_shrinkage: 0.3}
    timm: {weight: 0.7, shrinkage: 1}
    transformers: {weight: 0.7, shrinkage: 1}
    gradients: {weight: 0.5, shrinkage: 1}
evaluate: {centres: 3}
bundle: {tuned_from: 10000}
ready: {fitted_on: []}
compare: {methods: [], variants: [], external: [], external_folder: presets/auto, pixel_rounds: 99}
rivals:
  center_loss: {lr: 0.001}
  cosface: {lr: 0.001}
  arcface: {lr: 0.012}
  magface: {lr: 0.001}
  adaface: {lr: 0.001}
  cavinet: {lr: 0.001}
  multitask: {lr: 0.001}
  mmd_aae: {lr: 0.001}
  dann: {lr: 0.001}
  sagnet: {lr: 0.001}
  ddg: {lr: 0.001}
  cirl: {lr: 0.004}
dvg_photos: {count: 0, source: presets/auto}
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
dvg_translator: {width: 16, steps: 250, lr: 0.004, batch: 4, warp: 0.02}
dvg_sample: {pairs: 100000}
dvg_train: {steps: 2000, lr: 0.004, batch: 32, pair_weight: 1, contrast_weight: 0, whitened: 0, shuffle: false}
