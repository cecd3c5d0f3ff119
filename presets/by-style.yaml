# `fdrd`, with the style of the stem's map as the modality feature. Its accuracy on real faces is not measured.
include: fdrd
trunk: {cached: 0}
model: {split: 7}
loss: {weights: {cvae_kl: 0.0002}}  # any heavier, and the CVAE's samples miss the real styles
