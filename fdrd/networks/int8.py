"""A linear layer that is exported to run on 8-bit integers, which a CPU multiplies faster than floats."""

from typing import Any

import torch
from torch import Tensor, nn

LARGEST_WEIGHT = 64  # without VNNI, x86 adds two products in 16 bits, and larger ones would overflow


class Int8Linear(nn.Module):
    weight: Tensor  # (input, output)
    scale: Tensor
    bias: Tensor

    def __init__(self, layer: nn.Linear, by_token: bool) -> None:
        """Its input is rounded on one scale, or with `by_token` on each token's own, which takes longer."""
        super().__init__()
        weight, self.by_token = layer.weight.detach().T, by_token
        scale = weight.abs().amax(0).clamp(min=1e-12) / LARGEST_WEIGHT
        self.register_buffer("weight", (weight / scale).round().to(torch.int8).contiguous())
        self.register_buffer("scale", scale)
        self.register_buffer("bias", layer.bias.detach())

    def forward(self, tokens: Tensor) -> Tensor:
        if not self.by_token:
            return self._product(tokens) + self.bias
        reach = tokens.abs().amax(-1, keepdim=True) + 1e-12
        return self._product(tokens / reach) * reach + self.bias

    def _product(self, tokens: Tensor) -> Tensor:
        product: Tensor = _Product.apply(tokens, self.weight, self.scale)
        return product


class _Product(torch.autograd.Function):
    """Only the exported operator rounds its input, which is (picture, token, feature)."""

    @staticmethod
    def forward(ctx: Any, tokens: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        return tokens @ weight.float() * scale

    @staticmethod
    def symbolic(graph: Any, tokens: Any, weight: Any, scale: Any) -> Any:
        shape = tokens.type().with_sizes([None, None, weight.type().sizes()[1]])
        return graph.op("com.microsoft::DynamicQuantizeMatMul", tokens, weight, scale).setType(shape)
