"""Feature vectors."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def unit(features: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("...i,...i->...", features, features))[..., None]
    return np.asarray(features / np.maximum(lengths, 1e-12), np.float32)
