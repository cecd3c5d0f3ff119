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
        network: Network,
        experts: dict[str, Expert],
        adapter: Adapter | Unadapted,
        classifier: ModalityClassifier | None,
        mirror: bool,
    ) -> None:
        """With no `classifier`, every picture is of the first modality."""
        super().__init__()
        self.network, self.experts, self.adapter = network, nn.ModuleList(experts.values()), adapter
        self.classifier, self.mirror, self.named_experts = classifier, mirror, experts

    @property
    def crops(self) -> dict[str, Crop]:
        """The inputs that follow `crops` and `modality`, one for each frozen expert."""
        return {f"crops_{name}": expert.crop for name, expert in self.named_experts.items()}

    def forward(self, crops: Tensor, modality: Tensor, *other_crops: Tensor) -> tuple[Tensor, Tensor]:
        """A `modality` of -1 leaves it to the model to tell. Returns the features, and the modality used."""
        features: Features = {}
        for (name, expert), own in zip(self.named_experts.items(), other_crops, strict=True):
            features |= merged(name, expert.views(own, self.mirror), self.mirror)

        def with_backbones(found: Features) -> Features:
            return features | merged(BACKBONE, by_view(early | found, self.mirror), self.mirror)

        def modality_of(found: Features) -> Tensor:
            if self.classifier is None:
                return modality * 0
            return torch.where(modality < 0, self.classifier(with_backbones(found)), modality)

        frozen, early = self.network.run_trunk(normalise(with_mirror(crops, self.mirror)), done=0)
        tuned = self.network(frozen, lambda found: modality_of(found).repeat(1 + self.mirror))
        used = modality_of(tuned)
        return self.adapter(with_backbones(tuned), used), used

    def own_tensors(self) -> dict[str, Tensor]:
        """The frozen experts' are their makers', unchanged, and only the graph holds them."""
        return {key: x for key, x in self.state_dict().items() if not key.startswith("experts.")}

    def export(self, path: Path) -> None:
        def blank(size: int) -> Tensor:
            return torch.zeros(3, size, size, 3, dtype=torch.uint8)

        inputs = {"crops": blank(self.network.size), "modality": torch.tensor([-1, 0, 0])}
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
            opset_version=18,
        )
