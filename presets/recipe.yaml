# The training recipe that every data set shares. Undoes every preset that is not a data set's.
method: {fdrd: [fdrd], dvg: []}
data: {subset: all, most_pictures: 0, test_name: none, test_source: presets/auto}
split:
  protocol: unpaired
  official: none
  rounds: 10
  only: []
  train_people: 0
  test_people: 0
  gallery_pictures: 0
  verify: people
compare: {methods: [], variants: [], pixel_rounds: 99}
trunk: {cached: 0}
model: {structure: drd, cvae: true, two_stage: true, fold_norm: true, closed_form_start: true}
loss:
  classifier: cosine
  margin: 0.2
  within_modality: true
  centre_reduction: mean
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
train: {schedule: cosine, relative_steps: true}
stage1: {lambda: 1}
stage2: {lambda: 1}
dvg_train: {pair_weight: 1, contrast_weight: 0, shuffle: false}
post: {mirror: true, centre: true, whiten: true, detail: 0.8}
