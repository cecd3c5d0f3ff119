# Table II, BL+CL: with the centre loss.
model: {structure: none}
loss: {weights: {adversary: 0.1}}
