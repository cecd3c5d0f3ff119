"""A small recogniser in InsightFace's convention, with random weights."""

import warnings

import torch
from torch import nn


class Unit(nn.Module):
    def __init__(self, before, after, activation):
        super().__init__()
        layers = [nn.BatchNorm2d(before), nn.Conv2d(before, after, 3, 2, 1), activation(after)]
        self.branch, self.shortcut = nn.Sequential(*layers), nn.Conv2d(before, after, 1, 2)

    def forward(self, x):
        return self.branch(x) + self.shortcut(x)


def write_recogniser(file, activation=nn.PReLU, size=48, seed=0):
    """It has the kinds of layer of their ResNets."""
    torch.manual_seed(seed)
    units = [Unit(before, after, activation) for before, after in ((16, 16), (16, 32), (32, 16))]
    units.insert(0, nn.Conv2d(3, 16, 3, padding=1))
    network = nn.Sequential(*units, nn.Flatten(), nn.Linear(16 * (size // 8) ** 2, 32), nn.BatchNorm1d(32))
    network(torch.randn(8, 3, size, size))
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(network.eval(), (torch.zeros(1, 3, size, size),), file, dynamo=False)
    return network
