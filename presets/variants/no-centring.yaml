# Each modality's mean stays in the features.
post: {centre: false}
