# Restore with no modality feature in stage 2.
stage2: {lambda: 0}
