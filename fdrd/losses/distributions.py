"""Losses on distributions."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional


def kl_to_standard_normal(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Summed over the last dimension, averaged over the others."""
    return 0.5 * (mean.square() + log_variance.exp() - 1 - log_variance).sum(-1).mean()


def reverse_gradient(features: Tensor, factor: float = 1) -> Tensor:
    """The same values, with -`factor` times the gradient."""
    return features.detach() + factor * (features.detach() - features)


def binary_loss(logits: Tensor, truth: Tensor | float) -> Tensor:
    """Cross-entropy of (sample, 1) logits against 0 or 1."""
    logits = logits[:, 0].float()
    return functional.binary_cross_entropy_with_logits(logits, torch.zeros_like(logits) + truth)


def held(module: nn.Module, *inputs: Tensor) -> Tensor:
    """The module's output, with a gradient for its inputs but none for its weights.

    Two players can then each minimise a term of their own in one backward pass.
    """
    weights = {name: weight.detach() for name, weight in module.named_parameters()}
    output: Tensor = torch.func.functional_call(module, weights, inputs)
    return output


def perceptron(*widths: int, dropout: float = 0) -> nn.Sequential:
    """The kind of small network that tells two distributions apart."""
    layers: list[nn.Module] = []
    for before, after in pairwise(widths):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers[:-2])
