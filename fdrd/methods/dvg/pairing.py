"""Which real pictures the generator sees side by side. Pictures are places among a fold's training rows."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from fdrd.core.manifest import Rows
from fdrd.evaluation.vectors import Floats

# The pictures of the first modality that have a partner, and what gives the partners of some of them.
Pairing = tuple[Rows, Callable[[Rows], Rows]]


def any_photo(labels: Rows, photo: NDArray[np.bool_]) -> Pairing:
    """Each time with another photo of the person, drawn from torch's random numbers."""
    photos = np.flatnonzero(photo)[np.argsort(labels[photo], kind="stable")]
    begins, ends = (np.searchsorted(labels[photos], labels, side) for side in ("left", "right"))

    def partners(chosen: Rows) -> Rows:
        among = (torch.rand(len(chosen)).numpy() * (ends - begins)[chosen]).astype(int)
        return np.asarray(photos[begins[chosen] + among])

    return np.flatnonzero(~photo & np.isin(labels, labels[photo])), partners


def likest_photo(labels: Rows, photo: NDArray[np.bool_], features: Floats, most: int) -> Pairing:
    """Up to `most` fixed pairs a person, the most alike first. No picture is in two."""
    partner = np.full(len(labels), -1)
    for person in np.unique(labels):
        firsts, photos = (np.flatnonzero((labels == person) & side) for side in (~photo, photo))
        likeness = features[firsts] @ features[photos].T
        for _ in range(min(most, *likeness.shape)):
            row, column = np.unravel_index(likeness.argmax(), likeness.shape)
            partner[firsts[row]] = photos[column]
            likeness[row] = likeness[:, column] = -np.inf
    return np.flatnonzero(partner >= 0), lambda chosen: partner[chosen]
