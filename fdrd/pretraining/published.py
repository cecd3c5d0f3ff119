"""Pretrained weights that already exist."""

from pathlib import Path

from fdrd.core.downloads import named_or_fetched
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import import_backbone

TERMS = "Weights trained on CASIA-WebFace, and RetinaFace's, are for non-commercial research only."


def load_pretrained(name: str, weights: Path | None) -> tuple[Backbone, Path]:
    """The backbone and its file: `weights`, or else facenet-pytorch's CASIA-WebFace checkpoint."""
    from fdrd.networks.backbones.inception_resnet_v1 import CASIA_WEBFACE_URL

    with named_or_fetched(weights, CASIA_WEBFACE_URL, "pretrain.weights") as file:
        return import_backbone(file, name), file
