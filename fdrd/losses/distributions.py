"""Losses on distributions."""

from torch import Tensor


def kl_to_standard_normal(mean: Tensor, log_variance: Tensor) -> Tensor:
    """Summed over the last dimension, averaged over the others."""
    return 0.5 * (mean.square() + log_variance.exp() - 1 - log_variance).sum(-1).mean()


def reverse_gradient(features: Tensor) -> Tensor:
    """The same values, with a gradient of the opposite sign."""
    return 2 * features.detach() - features
