"""What a generator is worth, in the eyes of the untuned backbone. Distances are 1 - cosine."""

import numpy as np
from PIL import Image

from fdrd.alignment.sheets import contact_sheet
from fdrd.evaluation.thresholds import thinned
from fdrd.evaluation.vectors import Floats
from fdrd.methods.dvg.identity_network import IdentityNetwork, crop_blocks, identity_features
from fdrd.methods.dvg.pairs import Pairs
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData

MEASURED, SHOWN = 200, 16  # pairs


def frechet_distance(first: Floats, second: Floats) -> float:
    """Between Gaussians fitted to two samples. Singular values give the trace of the matrix root."""
    a, b = ((x - x.mean(0)).astype(float) / np.sqrt(len(x) - 1) for x in (first, second))
    shared = np.linalg.svd(a @ b.T, compute_uv=False).sum()
    return float(
        np.square(first.mean(0) - second.mean(0)).sum() + np.square(a).sum() + np.square(b).sum() - 2 * shared
    )


def measure(data: TrainingData, fold: Fold, pairs: Pairs) -> tuple[dict[str, float], Image.Image]:
    """The figures, each beside that of real training pictures, and a sheet of the first pairs."""
    manifest, device = data.manifest, data.device
    recogniser = IdentityNetwork(data.backbone, data.size, device.dtype).to(device.place)
    generated, trained = pairs[np.arange(min(len(pairs), MEASURED))], fold.training_rows(manifest)
    size = generated.shape[2]
    made = [identity_features(recogniser, half.split(32), size, device) for half in generated]
    rows = [thinned(trained[manifest.modality[trained] == m], MEASURED) for m in (0, 1)]
    # Real pictures are shrunk alike, or the figures would mostly measure resolution.
    real = [identity_features(recogniser, crop_blocks(data, side), size, device) for side in rows]
    same = manifest.person[rows[0], None] == manifest.person[rows[1]]
    across, real_across = 1 - made[0] @ made[1].T, 1 - real[0] @ real[1].T
    figures = {
        "within_pairs": across.diagonal().mean(),
        "across_pairs": across[~np.eye(len(across), dtype=bool)].mean(),
        "real_across_people": real_across[~same].mean(),
    }
    if same.any():
        figures["real_within_people"] = real_across[same].mean()
    for name, ours, theirs, side in zip(manifest.modalities, made, real, rows, strict=True):
        others = manifest.person[side, None] != manifest.person[side]
        figures |= {
            f"{name}/frechet": frechet_distance(ours, theirs),
            f"{name}/diversity": (1 - ours @ ours.T)[~np.eye(len(ours), dtype=bool)].mean(),
            f"{name}/real_diversity": (1 - theirs @ theirs.T)[others].mean(),
            f"{name}/to_nearest_training_face": (1 - ours @ theirs.T).min(1).mean(),
            f"{name}/real_to_nearest_other_person": np.where(others, 1 - theirs @ theirs.T, 2).min(1).mean(),
        }
    tiles = [
        (generated[m, n].numpy(), f"pair {n + 1}, {manifest.modalities[m]}")
        for n in range(min(SHOWN, len(pairs)))
        for m in (0, 1)
    ]
    return {name: round(float(value), 4) for name, value in figures.items()}, contact_sheet(tiles, 8)
