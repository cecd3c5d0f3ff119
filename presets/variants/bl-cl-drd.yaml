# Table II, BL+CL+DRD.
model: {structure: drd, cvae: false, two_stage: false}
