# Restore with half of the modality feature in stage 2.
stage2: {lambda: 0.5}
