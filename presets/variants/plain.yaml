# Plain fine-tuning: the recipe with none of FDRD's modules or terms.
model: {structure: none}
loss: {weights: {centre: 0}}
