"""The transformers model in experts.transformers. Of one that reads text too, the image tower is kept."""

from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from torch import Tensor

from fdrd.networks.expert import Features
from fdrd.networks.hub import HubExpert


class TransformersModel(HubExpert):
    def build(self, folder: Path) -> tuple[int, Sequence[float], Sequence[float]]:
        network, loading = transformers.AutoModel.from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
        )
        self.network = getattr(network, "vision_model", network)
        # A classifier's file has no pooler, which is then random. Its class token is what was trained.
        self.has_pooler = not any("pooler" in key for key in loading["missing_keys"])
        settings = transformers.AutoImageProcessor.from_pretrained(folder, trust_remote_code=False).to_dict()
        sides = settings.get("crop_size") or settings["size"]
        return sides.get("height") or sides["shortest_edge"], settings["image_mean"], settings["image_std"]

    def forward(self, crops: Tensor) -> Features:
        output = self.network(pixel_values=self.scaled(crops))
        pooled = output.get("pooler_output") if self.has_pooler else None
        return {"identity": output.last_hidden_state[:, 0] if pooled is None else pooled.flatten(1)}


EXPERT = TransformersModel
