"""A convolutional ONNX graph as torch blocks, so that it can be tuned, run on a GPU and joined to others."""

from collections.abc import Callable
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

Attributes = dict[str, Any]
BLOCK = 16  # channels, in ONNX Runtime's layout


def _window(a: Attributes) -> dict[str, Any]:
    return {"stride": a.get("strides", 1), "padding": a.get("pads", [0, 0])[:2]}


def _conv(a: Attributes, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    groups, layout = a.get("group", 1), {"dilation": a.get("dilations", 1), **_window(a)}
    if torch.onnx.is_in_onnx_export() and weight.shape[:2] == (2 * groups, 2) and 2 * groups % BLOCK == 0:
        return _conv_of_pairs(x, weight, bias, layout)
    return functional.conv2d(x, weight, bias, groups=groups, **layout)


def _conv_of_pairs(x: Tensor, weight: Tensor, bias: Tensor | None, layout: dict[str, Any]) -> Tensor:
    """ONNX Runtime is slow at groups of two channels, and quick at these three layers."""
    channels = torch.arange(int(weight.shape[0]))
    swap = functional.one_hot(channels % BLOCK + 1 - 2 * (channels % 2), BLOCK).float()[..., None, None]
    partners = functional.conv2d(x, swap, groups=len(channels) // BLOCK)
    own, other = (weight[channels, (channels + n) % 2, None] for n in (0, 1))
    from_partners = functional.conv2d(partners, other, groups=len(channels), **layout)
    return functional.conv2d(x, own, bias, groups=len(channels), **layout) + from_partners


def _gemm(a: Attributes, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.linear(x, weight if a.get("transB") else weight.T, bias)


def _norm(a: Attributes, x: Tensor, scale: Tensor, shift: Tensor, mean: Tensor, variance: Tensor) -> Tensor:
    """Its statistics never change."""
    return functional.batch_norm(
        x, mean.detach(), variance.detach(), scale, shift, eps=a.get("epsilon", 1e-5)
    )


def _prelu(a: Attributes, x: Tensor, slope: Tensor) -> Tensor:
    """It is exported as x + (1 - slope) relu(-x), by two depthwise convolutions.

    ONNX Runtime fuses those into its blocked layout. Its own PRelu takes nearly half of a network's time.
    """
    if not (torch.onnx.is_in_onnx_export() and x.dim() == 4):
        return functional.prelu(x, slope.flatten())
    channels = int(x.shape[1])
    slopes = slope.reshape(-1, 1, 1, 1) * torch.ones(channels, 1, 1, 1)
    below = functional.conv2d(x, torch.full((channels, 1, 1, 1), -1.0), groups=channels).relu()
    return functional.conv2d(below, 1 - slopes, groups=channels) + x


# Rare attributes are not read, so a caller compares the result with ONNX Runtime's.
OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Conv": _conv,
    "Gemm": _gemm,
    "BatchNormalization": _norm,
    "MatMul": lambda a, x, y: x @ y,
    "Add": lambda a, x, y: x + y,
    "Sub": lambda a, x, y: x - y,
    "Mul": lambda a, x, y: x * y,
    "Div": lambda a, x, y: x / y,
    "Relu": lambda a, x: x.relu(),
    "PRelu": _prelu,
    "Sigmoid": lambda a, x: x.sigmoid(),
    "MaxPool": lambda a, x: functional.max_pool2d(x, a["kernel_shape"], **_window(a)),
    "GlobalAveragePool": lambda a, x: x.mean((2, 3), keepdim=True),
    "Flatten": lambda a, x: x.flatten(1),
    "Reshape": lambda a, x, shape: x.flatten(1),
    "Identity": lambda a, x: x,
    "Dropout": lambda a, x, *_: x,
}


class Block(nn.Module):
    """A run of nodes through which one tensor enters and one leaves."""

    def __init__(self, nodes: list[onnx.NodeProto], entry: str, constants: dict[str, Tensor]) -> None:
        super().__init__()
        self.entry = entry
        self.steps = [
            (
                x.op_type,
                {a.name: onnx.helper.get_attribute_value(a) for a in x.attribute},
                list(x.input),
                x.output[0],
            )
            for x in nodes
        ]
        self.names = sorted({name for node in nodes for name in node.input if name in constants})
        self.weights = nn.ParameterList(constants[name].float().clone() for name in self.names)

    def forward(self, x: Tensor) -> Tensor:
        values = dict(zip(self.names, self.weights, strict=True)) | {self.entry: x}
        for operator, attributes, inputs, output in self.steps:
            values[output] = x = OPERATORS[operator](attributes, *(values[name] for name in inputs if name))
        return x


def blocks_of_graph(graph: onnx.GraphProto) -> list[nn.Module]:
    """A block ends with each residual sum that nothing else bypasses."""
    stored = {x.name: x for x in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "Constant":
            stored[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Identity" and node.input[0] in stored:
            stored[node.output[0]] = stored[node.input[0]]
        elif node.op_type in OPERATORS:
            nodes.append(node)
        else:
            raise ValueError(f"it has a {node.op_type} node, and only {', '.join(OPERATORS)} are known")
    constants = {name: torch.tensor(onnx.numpy_helper.to_array(x)) for name, x in stored.items()}
    last_use = {name: place for place, node in enumerate(nodes) for name in node.input}
    entry = next(x.name for x in graph.input if x.name not in constants)
    blocks: list[nn.Module] = []
    start, needed_until = 0, last_use[entry]
    for place, node in enumerate(nodes):
        residual = node.op_type == "Add" and constants.keys().isdisjoint(node.input)
        if (residual and needed_until <= place) or place == len(nodes) - 1:
            blocks.append(Block(nodes[start : place + 1], entry, constants))
            start, entry = place + 1, node.output[0]
        needed_until = max(needed_until, last_use.get(node.output[0], 0))
    return blocks
