"""LightCNN-9, by Wu, He, Sun and Tan."""

from torch import nn

from fdrd.networks.lightcnn import FLAT, WIDTH, LightCnn, MaxFeatureMap, convolution, group


class LightCnn9(LightCnn):
    def __init__(self) -> None:
        halve = nn.MaxPool2d(2)
        layers = [convolution(1, 48, 5), halve, group(48, 96), halve, group(96, 192), halve]
        layers += [group(192, 128), group(128, 128), halve]
        feature = MaxFeatureMap(nn.Linear(FLAT, 2 * WIDTH))
        super().__init__(layers, feature, {"features": nn.Sequential(*layers), "fc1": feature})


BACKBONE = LightCnn9
