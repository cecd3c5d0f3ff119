"""A tuned network's features, as the pipeline computes them."""

import numpy as np

from fdrd.model.adapter import BACKBONE
from fdrd.model.features import merged, untuned_features
from fdrd.training.embedding import extractor_of
from fdrd.training.parts import extract


def features_of(network, data, experts=()):
    extractor = extractor_of({"": network.eval()}, data, data.manifest.modality, mirror=True)
    tuned = extract(extractor, np.arange(len(data.manifest)), data.device)
    return untuned_features(experts, True, data.root) | merged(BACKBONE, tuned, mirror=True)
