# One softmax over everybody.
loss: {within_modality: false}
