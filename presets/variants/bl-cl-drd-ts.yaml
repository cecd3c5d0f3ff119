# Table II, BL+CL+DRD+TS.
model: {structure: drd, cvae: false, two_stage: true}
