# Table II, BL+CL+DRD+CVAE.
model: {structure: drd, cvae: true, two_stage: false}
