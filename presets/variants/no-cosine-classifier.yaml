# The paper's linear classifier, with distances between raw features.
loss: {classifier: linear}
