"""A data set as training meets it: the outputs of the stages that all rounds share."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field
from safetensors.torch import load_file
from torch import Tensor

from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.params import Params
from fdrd.model.network import Network, NetworkParams
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import load_backbone
from fdrd.training.batches import CachedMaps, Crops
from fdrd.training.device import Device


class TrunkParams(Params):
    section = "trunk"

    cached: int = Field(ge=0)
    instance_norm: float = Field(default=0, ge=0, le=1)


@dataclass
class TrainingData:
    """Each file is opened when it is first needed."""

    device: Device
    cached: int = 0
    root: Path = Path()
    instance_norm: float = 0

    @classmethod
    def of(cls, params: dict[str, Any]) -> TrainingData:
        trunk = TrunkParams.parse(params) if "trunk" in params else TrunkParams(cached=0)
        return cls(Device.best(), trunk.cached, instance_norm=trunk.instance_norm)

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.load(self.root / layout.LABELS)

    @cached_property
    def backbone(self) -> Backbone:
        backbone = load_backbone(self.root / layout.BACKBONE)
        backbone.instance_norm = self.instance_norm
        return backbone

    @cached_property
    def crops(self) -> Crops:
        return Crops(self.root / layout.CROPS / "crops.npy", self.device)

    @cached_property
    def pooled(self) -> Tensor:
        """The untuned backbone's last map of every picture."""
        return self.untuned("identity")

    def untuned(self, feature: str) -> Tensor:
        return load_file(self.root / layout.UNTUNED / "backbone.safetensors")[feature].float().mean(1)

    @property
    def size(self) -> int:
        return int(self.crops.rows.shape[1])

    def inputs(self, network: Network) -> Crops:
        return CachedMaps(self.root / layout.TRUNK, self.device) if network.cached else self.crops

    def network[Kind: Network](self, kind: type[Kind], params: NetworkParams) -> Kind:
        return kind(self.backbone, self.size, params, self.cached)
