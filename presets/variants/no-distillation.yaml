# Nothing holds photos' features near the untuned backbone's.
loss: {weights: {distillation: 0}}
