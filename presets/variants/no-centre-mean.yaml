# The centre term summed over the batch, as Eq. 5 prints it.
loss: {centre_reduction: sum}
