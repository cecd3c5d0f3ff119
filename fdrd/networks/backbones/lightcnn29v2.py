"""LightCNN-29v2, by Wu, He, Sun and Tan: the recogniser of the DVG paper."""

from torch import Tensor, nn
from torch.nn import functional

from fdrd.networks.lightcnn import FLAT, WIDTH, LightCnn, convolution, group


class _Halve(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, 2) + functional.avg_pool2d(x, 2)


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = convolution(width, width, 3), convolution(width, width, 3)

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = x + self.conv2(self.conv1(x))
        return y


class LightCnn29v2(LightCnn):
    def __init__(self) -> None:
        named = {"conv1": convolution(1, 48, 5)}
        layers = [named["conv1"], _Halve()]
        for number, (before, after) in enumerate([(48, 96), (96, 192), (192, 128), (128, 128)], 1):
            named[f"block{number}"] = nn.Sequential(*(_Residual(before) for _ in range(number)))
            named[f"group{number}"] = group(before, after)
            layers += [named[f"block{number}"], named[f"group{number}"]]
            if number != 3:
                layers.append(_Halve())
        named["fc"] = nn.Linear(FLAT, WIDTH)
        super().__init__(layers, named["fc"], named)


BACKBONE = LightCnn29v2
