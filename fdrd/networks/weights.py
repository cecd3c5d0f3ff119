"""Backbones by name, and the pipeline's file of one."""

from pathlib import Path

from fdrd.core import plugins
from fdrd.core.files import sha256
from fdrd.networks.backbone import Backbone
from fdrd.networks.state import read_label, save_tensors


def backbone_type(name: str) -> type[Backbone]:
    kind: type[Backbone] = plugins.load("fdrd.networks.backbones", name, "pretrain.backbone").BACKBONE
    return kind


def pretrained(name: str, weights: Path | None) -> Backbone:
    """From `weights`, or else from the file that its makers publish."""
    kind = backbone_type(name)
    if weights is None:
        assert kind.published
        weights = kind.published.file()
    backbone = kind.read(weights)
    backbone.sha256 = sha256(weights)
    return backbone


def save_backbone(path: Path, backbone: Backbone, name: str) -> None:
    save_tensors(path, backbone.tensors(), backbone=name)


def load_backbone(path: Path) -> Backbone:
    """Open what `save_backbone` wrote."""
    return backbone_type(read_label(path)["backbone"]).read(path)
