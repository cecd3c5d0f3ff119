"""facenet-pytorch's Inception-ResNet-v1, and its fused form."""

from typing import Any

import torch
from facenet_pytorch.models import inception_resnet_v1 as facenet
from torch import Tensor, nn

from fdrd.core.downloads import Published
from fdrd.core.weight_files import Weights
from fdrd.networks.backbone import Backbone
from fdrd.networks.fused import FusedConv

# Its makers publish no hash. Two other projects record this one.
CASIA_WEBFACE = Published(
    (
        "https://github.com/timesler/facenet-pytorch/releases/download/v2.2.9/20180408-102900-casia-webface.pt",
    ),
    "7a67afdbbc995fce5e10128675e318799a70698c2f433ba75dd7eb9a2f096e7d",
)


class InceptionResnet(Backbone):
    """Blocks 0-6 are the stem; 7, 9 and 11-12 are residual; 8 and 10 halve the map."""

    terms = "Weights trained on CASIA-WebFace are for non-commercial research only."
    published = Weights(CASIA_WEBFACE)
    smallest_input = 75
    stem_blocks = 7
    detail_blocks = 10
    classifier_keys = "logits."

    def __init__(self) -> None:
        super().__init__()
        net = facenet.InceptionResnetV1()
        self.blocks = nn.Sequential(*list(net.children())[:13])
        self.projection, self.norm = net.last_linear, net.last_bn
        self._net = [net]  # in a list, so that its layers are not registered a second time

    def published_names(self) -> nn.Module:
        net: nn.Module = self._net[0]
        return net

    def fused(self) -> nn.Sequential:
        return nn.Sequential(*map(_fuse, self.blocks))


def _fuse(module: Any) -> nn.Module:
    if isinstance(module, facenet.BasicConv2d):
        return FusedConv.fold((module.conv, module.bn))
    if isinstance(module, nn.Sequential):
        return nn.Sequential(*map(_fuse, module))
    if isinstance(module, nn.MaxPool2d):
        return module
    return _Residual(module) if hasattr(module, "scale") else _Reduction(module)


class _Residual(nn.Module):
    """Every branch begins with a 1x1 convolution of the wide input. Here those are one layer."""

    def __init__(self, block: Any) -> None:
        super().__init__()
        branches: list[list[Any]] = [
            list(branch) if isinstance(branch, nn.Sequential) else [branch]
            for name, branch in block.named_children()
            if name.startswith("branch")
        ]
        self.entry = FusedConv.fold(*((first.conv, first.bn) for first, *_ in branches))
        self.tails = nn.ModuleList(nn.Sequential(*map(_fuse, rest)) for _, *rest in branches)
        last, relu = block.conv2d, hasattr(block, "relu")
        self.exit = FusedConv(last.weight * block.scale, last.bias * block.scale, last, relu)
        self.widths = [first.conv.out_channels for first, *_ in branches]

    def forward(self, x: Tensor) -> Tensor:
        parts = zip(self.tails, self.entry(x).split(self.widths, 1), strict=True)
        y: Tensor = self.exit(torch.cat([tail(part) for tail, part in parts], 1), x)
        return y


class _Reduction(nn.Module):
    def __init__(self, block: nn.Module) -> None:
        super().__init__()
        self.branches = nn.ModuleList(map(_fuse, block.children()))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], 1)


BACKBONE = InceptionResnet
