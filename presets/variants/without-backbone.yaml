# The frozen experts alone, so that no training counts.
post: {weight: 0}
