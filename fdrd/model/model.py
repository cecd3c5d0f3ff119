"""The whole model, from crops to unit features. A bundle is its export.

The pipeline scores the same parts, with each one's output stored so that rounds and rows can share it.
"""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from fdrd.alignment.crops import Crop
from fdrd.model.adapter import BACKBONE, Adapter, ModalityClassifier, Unadapted
from fdrd.model.features import merged
from fdrd.model.network import Network
from fdrd.networks.backbone import normalise
from fdrd.networks.expert import Expert, Features, by_view, with_mirror


class Model(nn.Module):
    def __init__(
        self,
        network: Network | None,
        experts: dict[str, Expert],
        adapter: Adapter | Unadapted,
        classifier: ModalityClassifier | None,
        mirror: bool,
    ) -> None:
        """With no `classifier`, every picture is of the first modality.

        With no `network`, the first of the frozen experts takes its crop.
        """
        super().__init__()
        self.network, self.experts, self.adapter = network, nn.ModuleList(experts.values()), adapter
        self.classifier, self.mirror, self.named_experts = classifier, mirror, experts

    @property
    def size(self) -> int:
        """Of the input `crops`."""
        return self.network.size if self.network else next(iter(self.named_experts.values())).crop.size

    @property
    def crops(self) -> dict[str, Crop]:
        """The inputs that follow `crops` and `modality`, one for each further expert."""
        further = list(self.named_experts.items())[self.network is None :]
        return {f"crops_{name}": expert.crop for name, expert in further}

    def forward(self, crops: Tensor, modality: Tensor, *other_crops: Tensor) -> tuple[Tensor, Tensor]:
        """A `modality` of -1 leaves it to the model to tell. Returns the features, and the modality used."""
        features: Features = {}
        experts_crops = other_crops if self.network else (crops, *other_crops)
        for (name, expert), own in zip(self.named_experts.items(), experts_crops, strict=True):
            features |= merged(name, expert.views(own, self.mirror), self.mirror)
        if self.network:
            features = self._with_backbones(self.network, features, crops, modality)
        used = self._told(features, modality)
        return self.adapter(features, used), used

    def _with_backbones(
        self, network: Network, others: Features, crops: Tensor, modality: Tensor
    ) -> Features:
        frozen, early = network.run_trunk(normalise(with_mirror(crops, self.mirror)), done=0)

        def joined(found: Features) -> Features:
            return others | merged(BACKBONE, by_view(early | found, self.mirror), self.mirror)

        return joined(network(frozen, lambda x: self._told(joined(x), modality).repeat(1 + self.mirror)))

    def _told(self, features: Features, modality: Tensor) -> Tensor:
        if self.classifier is None:
            return modality * 0
        return torch.where(modality < 0, self.classifier(features), modality)

    def own_tensors(self) -> dict[str, Tensor]:
        """The frozen experts' are their makers', unchanged, and only the graph holds them."""
        return {key: x for key, x in self.state_dict().items() if not key.startswith("experts.")}

    def export(self, path: Path) -> None:
        def blank(size: int) -> Tensor:
            return torch.zeros(3, size, size, 3, dtype=torch.uint8)

        inputs = {"crops": blank(self.size), "modality": torch.tensor([-1, 0, 0])}
        inputs |= {name: blank(crop.size) for name, crop in self.crops.items()}
        export_onnx(self, inputs, ["features", "modality_used"], path)


def export_onnx(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    # The tracing exporter is deprecated, but writes no local paths.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.cpu().eval(),
            tuple(inputs.values()),
            path,
            dynamo=False,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
            opset_version=20,
        )
