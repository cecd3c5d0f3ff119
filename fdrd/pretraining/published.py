"""Pretrained weights that already exist."""

from pathlib import Path

from fdrd.core.downloads import fetch
from fdrd.core.errors import UserError
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import import_backbone

TERMS = "Weights trained on CASIA-WebFace, and RetinaFace's, are for non-commercial research only."


def load_pretrained(name: str, weights: Path | None) -> tuple[Backbone, Path]:
    """The backbone and its file: `weights`, or else facenet-pytorch's CASIA-WebFace checkpoint."""
    if weights:
        return import_backbone(weights, name), weights
    from fdrd.networks.inception import CASIA_WEBFACE_URL

    fetched = fetch(CASIA_WEBFACE_URL, "name a copy of it in pretrain.weights")
    try:
        return import_backbone(fetched, name), fetched
    except UserError:
        fetched.unlink()  # or the next run would find the same bad file in the cache
        raise
