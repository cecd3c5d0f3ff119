# DVG with new people, for a modality that keeps the face's shape. Name a folder of photos in dvg_photos.source.
include: dvg
trunk: {cached: 11}
train: {batch: 16}
post: {shrinkage: 1, detail: 1.5}
bundle: {tuned_from: 0}
dvg_photos: {count: 800}
dvg_sample: {pairs: 800}
dvg_train: {steps: 40, lr: 0.002, batch: 32, whitened: 800}
