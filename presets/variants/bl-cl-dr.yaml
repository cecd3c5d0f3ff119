# Table II, BL+CL+DR: restoration with a triplet loss, and no second decomposition.
model: {structure: dr, cvae: false, two_stage: false}
