# Table II, BL+CL+DRD+CVAE+TS: all of FDRD.
model: {structure: drd, cvae: true, two_stage: true}
