"""A convolution with its batch norm folded in, and its shortcut and ReLU done in the same pass."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional


class FusedConv(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor, like: nn.Conv2d, relu: bool = True) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.detach().clone(memory_format=torch.channels_last))
        self.bias = nn.Parameter(bias.detach().clone())
        self.stride, self.padding, self.relu = list(like.stride), list(map(int, like.padding)), relu

    @classmethod
    def fold(cls, *units: tuple[nn.Conv2d, nn.BatchNorm2d]) -> FusedConv:
        """One layer for convolutions of one shape that read one input, their outputs side by side."""
        folded = [nn.utils.fuse_conv_bn_eval(conv.eval(), norm.eval()) for conv, norm in units]
        weights, biases = zip(*((conv.weight, conv.bias) for conv in folded), strict=True)
        return cls(torch.cat(weights), torch.cat(biases), like=units[0][0])

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        weight, bias = self.weight.to(x.dtype), self.bias.to(x.dtype)
        exporting = torch.onnx.is_in_onnx_export()
        if (x.is_cuda or (x.is_cpu and torch.backends.mkldnn.is_available())) and not exporting:
            x = x.contiguous(memory_format=torch.channels_last)
            if x.is_cpu or self.relu:  # cuDNN's kernels all end in a ReLU
                return _OnePass.apply(x, weight, bias, shortcut, self)  # type: ignore[no-any-return]
        y = functional.conv2d(x, weight, bias, self.stride, self.padding)
        y = y if shortcut is None else y.add_(shortcut)
        return y.relu_() if self.relu else y


def _on_cpu(x: Tensor, weight: Tensor, bias: Tensor, shortcut: Tensor | None, layer: FusedConv) -> Any:
    conv = (weight, bias, layer.padding, layer.stride, [1, 1], 1)
    kernel = torch.ops.mkldnn._convolution_pointwise
    if shortcut is None:
        return kernel(x, *conv, "relu" if layer.relu else "none", [], None)
    return kernel.binary(x, shortcut, *conv, "add", None, "relu" if layer.relu else None, [], None)


def _on_gpu(x: Tensor, weight: Tensor, bias: Tensor, shortcut: Tensor | None, layer: FusedConv) -> Any:
    geometry = (layer.stride, layer.padding, [1, 1], 1)
    if shortcut is None:
        return torch.cudnn_convolution_relu(x, weight, bias, *geometry)
    return torch.cudnn_convolution_add_relu(x, weight, shortcut, 1, bias, *geometry)


class _OnePass(torch.autograd.Function):
    """torch has oneDNN's and cuDNN's fused kernels for inference only. This gives them a gradient.

    The separate passes are bound by memory, and cost almost as much as the convolution.
    """

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, shortcut: Tensor | None, layer: FusedConv
    ) -> Tensor:
        y = (_on_cpu if x.is_cpu else _on_gpu)(x, weight, bias, shortcut, layer)
        ctx.save_for_backward(x, weight, y)
        ctx.layer = layer
        return cast(Tensor, y)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (x, weight, y), layer, (gradient,) = ctx.saved_tensors, ctx.layer, gradients
        # A gradient in another layout would be handed down the shortcuts, and reordered in every block.
        gradient = gradient.contiguous(memory_format=torch.channels_last)
        if layer.relu:
            gradient = torch.ops.aten.threshold_backward(gradient, y, 0)
        shortcut = gradient if ctx.needs_input_grad[3] else None
        if weight.shape[2:] == (1, 1) and layer.stride == [1, 1]:  # as matrix products, a third faster
            rows, inputs = (maps.permute(0, 2, 3, 1).flatten(0, 2) for maps in (gradient, x))
            to_x = None
            if ctx.needs_input_grad[0]:
                to_x = (rows @ weight.flatten(1)).unflatten(0, (len(x), *x.shape[2:])).permute(0, 3, 1, 2)
            if not ctx.needs_input_grad[1]:
                return to_x, None, None, shortcut, None
            return to_x, (rows.T @ inputs).view(weight.shape), rows.sum(0), shortcut, None
        geometry = (layer.stride, layer.padding, [1, 1], False, [0, 0], 1)
        to_inputs = torch.ops.aten.convolution_backward(
            gradient, x, weight, [len(weight)], *geometry, ctx.needs_input_grad[:3]
        )
        return *to_inputs, shortcut, None
