"""The timm model in experts.timm."""

from collections.abc import Sequence
from pathlib import Path

import timm
from timm.data.config import resolve_model_data_config
from torch import Tensor

from fdrd.networks.expert import Features
from fdrd.networks.hub import HubExpert


class TimmModel(HubExpert):
    def build(self, folder: Path) -> tuple[int, Sequence[float], Sequence[float]]:
        self.network = timm.create_model(
            f"local-dir:{folder}", pretrained=True, num_classes=0, exportable=True
        )
        settings = resolve_model_data_config(self.network)
        return settings["input_size"][-1], settings["mean"], settings["std"]

    def forward(self, crops: Tensor) -> Features:
        return {"identity": self.network(self.scaled(crops))}


EXPERT = TimmModel
