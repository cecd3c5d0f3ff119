"""Rank-1 as the FDRD paper prints it. None of these figures was measured here."""

DATASETS = ("webcaricature", "cavi", "iiit-cfw")
Published = dict[str, tuple[str, float, float, float, float, float, float]]

# Our name -> the paper's, then for each data set: from caricatures, and from photos.
TABLE_1: Published = {
    "center_loss": ("Center Loss", 36.75, 43.41, 23.86, 35.98, 20.53, 37.42),
    "cosface": ("CosFace", 36.48, 50.64, 35.72, 47.24, 30.23, 39.59),
    "arcface": ("ArcFace", 39.14, 52.73, 37.63, 51.13, 33.43, 51.27),
    "magface": ("MagFace", 47.26, 59.17, 45.14, 58.33, 42.53, 60.23),
    "adaface": ("AdaFace", 50.35, 61.72, 48.25, 60.48, 45.34, 62.12),
    "cavinet": ("CaVINet", 45.84, 57.54, 43.59, 53.18, 41.61, 53.40),
    "multitask": ("Multi-task", 46.57, 58.27, 44.38, 54.26, 42.59, 54.13),
    "mmd_aae": ("MMD-AAE", 37.86, 45.21, 34.75, 42.78, 28.81, 40.49),
    "dann": ("DANN", 49.72, 64.18, 47.13, 61.85, 45.46, 62.57),
    "sagnet": ("SagNet", 50.32, 60.85, 47.86, 54.50, 46.58, 58.66),
    "ddg": ("DDG", 57.86, 69.02, 57.14, 68.24, 55.87, 69.34),
    "cirl": ("CIRL", 58.30, 68.94, 58.05, 68.73, 56.71, 69.27),
    "fdrd": ("FDRD", 61.69, 72.12, 60.07, 70.05, 58.64, 70.42),
}
TABLE_2: Published = {
    "bl": ("BL", 49.72, 64.18, 47.13, 61.85, 45.46, 62.57),
    "bl-cl": ("BL+CL", 53.83, 67.89, 51.27, 63.64, 49.13, 64.74),
    "bl-cl-dr": ("BL+CL+DR", 53.26, 66.92, 51.24, 63.04, 48.57, 64.06),
    "bl-cl-drd": ("BL+CL+DRD", 57.21, 68.62, 55.14, 66.83, 53.82, 67.12),
    "bl-cl-drd-cvae": ("BL+CL+DRD+CVAE", 60.34, 71.42, 58.73, 69.53, 57.10, 69.84),
    "bl-cl-drd-ts": ("BL+CL+DRD+TS", 59.97, 71.62, 57.49, 68.21, 56.66, 68.72),
    "bl-cl-drd-cvae-ts": ("BL+CL+DRD+CVAE+TS", 61.69, 72.12, 60.07, 70.05, 58.64, 70.42),
}


def title(name: str) -> str:
    return (TABLE_1 | TABLE_2).get(name, ("DVG" if name == "dvg" else name,))[0]


def published(name: str, dataset: str) -> str:
    row = (TABLE_1 | TABLE_2).get(name)
    if row is None or dataset not in DATASETS:
        return ""
    place = 1 + 2 * DATASETS.index(dataset)
    return f"{row[place]:.2f} / {row[place + 1]:.2f}"
