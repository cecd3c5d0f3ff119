# Batch norm trains.
model: {fold_norm: false}
