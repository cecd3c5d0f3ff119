# Table II, BL: DANN alone.
model: {structure: none}
loss: {weights: {centre: 0, adversary: 0.1}}
