"""What a rival method builds on. It has FDRD's network, start and distillation, and adds its mechanism."""

from typing import Any, ClassVar

from pydantic import Field
from torch import Tensor

from fdrd.core import plugins
from fdrd.core.params import Params
from fdrd.losses.identity import cross_entropy_among
from fdrd.model.network import Network, NetworkParams
from fdrd.networks.backbone import pool
from fdrd.protocols.folds import Fold
from fdrd.training.data import TrainingData
from fdrd.training.loop import Trainer
from fdrd.training.task import Task
from fdrd.training.tuning import ForwardPass, Tuning


class RivalSettings(Params):
    lr: float = Field(gt=0)


class Rival(Tuning):
    Settings: ClassVar[type[RivalSettings]] = RivalSettings
    network_type: ClassVar[type[Network]] = Network
    uses_cosines: ClassVar[bool] = False

    def __init__(self, network: Network, task: Task, settings: RivalSettings) -> None:
        super().__init__(network, task, self.uses_cosines)
        self.settings = settings
        self.width, self.channels = network.params.width, network.map_shape[0]
        self.build()

    def build(self) -> None:
        """Add the method's own layers and buffers."""

    def identity_of(self, pixels: Tensor, modality: Tensor, offsets: Tensor) -> Tensor:
        """Of pictures that the method has made itself."""
        head = self.network.head
        return pool(head.identity(head.reduce(self.network.blocks(pixels)), modality, offsets))

    def cross_entropy(self, logits: Tensor, seen: ForwardPass, part: slice = slice(None)) -> Tensor:
        """For the samples in `part` of the batch."""
        return cross_entropy_among(logits.float(), seen.labels[part], self.softmax_mask[seen.modality[part]])


def rival_named(name: str) -> type[Rival]:
    kind: type[Rival] = plugins.load("fdrd.methods.rivals", name, "compare.methods or method.rivals").METHOD
    return kind


def rival_trainer(name: str, data: TrainingData, fold: Fold, params: dict[str, Any]) -> Trainer:
    kind, task = rival_named(name), Task(data, fold, params)
    settings = kind.Settings.parse(params, f"rivals.{name}")
    model = NetworkParams(**{key: params["model"][key] for key in NetworkParams.model_fields})
    network = data.network(kind.network_type, model)
    epochs = params["stage1"]["epochs"] + params["stage2"]["epochs"] if network.trains else 0
    return kind(network, task, settings).trainer(task.plan("rival", epochs, settings.lr))
