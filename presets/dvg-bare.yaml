# dvg-small without our closed form, distillation, centring, whitening and detail features: nearer the paper's recogniser.
include: dvg-small
model: {closed_form_start: false}
loss: {weights: {distillation: 0}}
post: {centre: false, whiten: false, detail: 0}
dvg_train:
  lr: 0.008
  pair_weight: 0.003  # chosen on dev rounds; without centring, the usual weight scores lower
