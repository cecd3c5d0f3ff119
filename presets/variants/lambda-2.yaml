# Restore with twice the modality feature in stage 2.
stage2: {lambda: 2}
