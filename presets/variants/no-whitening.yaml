# Features are not whitened after training.
post: {whiten: false}
