"""What a rival method builds on. It has FDRD's network, start and distillation, and adds its mechanism."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import Field
from torch import Tensor

from fdrd.core.params import Params
from fdrd.losses.identity import cross_entropy_among
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.network import Network
from fdrd.training.tuning import Task, Terms, Tuning


class RivalSettings(Params):
    lr: float = Field(gt=0)


@dataclass(frozen=True)
class Seen:
    """A batch after the network."""

    batch: Batch
    labels: Tensor
    modality: Tensor
    frozen: Tensor  # the trunk's maps
    maps: Tensor  # the backbone's last maps
    offsets: Tensor  # each modality's mean in this batch
    identity: Tensor


class Rival(Tuning):
    Settings: ClassVar[type[RivalSettings]] = RivalSettings
    network_type: ClassVar[type[Network]] = Network
    uses_cosines: ClassVar[bool] = False

    def __init__(self, network: Network, task: Task, settings: RivalSettings, distillation: float) -> None:
        super().__init__(network, task, self.uses_cosines)
        self.settings, self.distillation_weight = settings, distillation
        self.width, self.channels = network.params.width, network.map_shape[0]
        self.build()

    def build(self) -> None:
        """Add the method's own layers and buffers."""

    def terms(self, seen: Seen) -> Terms:
        """The method's losses, already weighted."""
        raise NotImplementedError

    def losses(self, batch: Batch) -> Terms:
        labels, modality = self.labels[batch.samples], self.modalities[batch.samples]
        frozen, maps = self.maps(batch, modality)
        head = self.network.decomposition
        reduced = head.reduce(maps)
        offsets = head.batch_offsets(reduced)
        identity = pool(head.identity(reduced, modality, offsets))
        terms = self.terms(Seen(batch, labels, modality, frozen, maps, offsets, identity))
        if self.distillation_weight:
            terms["distillation"] = self.distillation_weight * self.distillation(identity, batch.samples)
        return terms

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        frozen = self.network.frozen(batch.inputs)
        return frozen, self.network.tuned(frozen, modality)[0]

    def identity_of(self, pixels: Tensor, modality: Tensor, offsets: Tensor) -> Tensor:
        """Of pictures that the method has made itself."""
        head = self.network.decomposition
        return pool(head.identity(head.reduce(self.network.blocks(pixels)), modality, offsets))

    def surprise(self, logits: Tensor, seen: Seen, part: slice = slice(None)) -> Tensor:
        """Cross-entropy, for the samples in `part` of the batch."""
        return cross_entropy_among(logits.float(), seen.labels[part], self.rivals[seen.modality[part]])
