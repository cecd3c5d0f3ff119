# The paper's terms all at weight 1.
loss:
  weights: {modality: 1, cvae_kl: 1, consistency_distance: 1, consistency_identity: 1, consistency_modality: 1}
