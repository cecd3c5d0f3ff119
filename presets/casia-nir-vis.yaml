# CASIA NIR-VIS 2.0 in data.source, with the ten folds of View 2.
data: {name: casia-nir-vis}
split: {official: view2}
