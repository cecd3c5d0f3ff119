# CASIA NIR-VIS 2.0 in data.source, with the ten folds of View 2.
include: real
data: {name: casia-nir-vis, photos: auto}
split: {official: view2}
