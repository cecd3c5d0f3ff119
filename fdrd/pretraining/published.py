"""Pretrained weights that already exist."""

from pathlib import Path

from fdrd.core.downloads import Published, fetch
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import import_backbone

TERMS = "Weights trained on CASIA-WebFace, and the face detectors', are for non-commercial research only."
# Its makers publish no hash. Two other projects record this one.
CASIA_WEBFACE = Published(
    (
        "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180408-102900-casia-webface.pt",
    ),
    "7a67afdbbc995fce5e10128675e318799a70698c2f433ba75dd7eb9a2f096e7d",
)


def load_pretrained(name: str, weights: Path | None) -> tuple[Backbone, Path]:
    """The backbone and its file: `weights`, or else facenet-pytorch's CASIA-WebFace checkpoint."""
    file = weights or fetch(CASIA_WEBFACE, "name a copy of it in pretrain.weights")
    return import_backbone(file, name), file
