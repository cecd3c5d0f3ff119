# `from-stem`, with the style of the stem's map as the modality feature. Its accuracy on real faces is not measured.
include: from-stem
model: {split: 7}
loss: {weights: {cvae_kl: 0.0002}}  # any heavier, and the CVAE's samples miss the real styles
