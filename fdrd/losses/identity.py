"""Losses on identity features, shaped (sample, feature)."""

import torch
from torch import Tensor
from torch.nn import functional


def cosine_logits(features: Tensor, weights: Tensor, labels: Tensor, scale: float, margin: float) -> Tensor:
    """CosFace: cosines to the class weights, less `margin` for the right class, times `scale`."""
    cosines = functional.normalize(features) @ functional.normalize(weights).T
    return scale * cosines.scatter_add(1, labels[:, None], torch.full_like(cosines[:, :1], -margin))


def cross_entropy_among(logits: Tensor, labels: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy with each sample's softmax taken over its `allowed` classes only."""
    return functional.cross_entropy(logits.masked_fill(~allowed, -torch.inf), labels)


def squared_distance(features: Tensor, targets: Tensor) -> Tensor:
    """The batch mean. Targets get no gradient, or shrinking them would lower the loss."""
    return (features - targets.detach()).square().sum(-1).mean()


def moved_centres(centres: Tensor, features: Tensor, labels: Tensor, rate: float = 0.5) -> Tensor:
    """The centre loss's update: each centre's summed offset from its samples, over their count + 1."""
    counts = centres.new_ones(len(centres)).index_add(0, labels, centres.new_ones(len(labels)))
    return centres.index_add(0, labels, rate * (features.detach() - centres[labels]) / counts[labels, None])


def hardest_triplet(anchors: Tensor, positives: Tensor, labels: Tensor, margin: float = 0.2) -> Tensor:
    """Each anchor's cosine to its positive should lead that to any other person's by `margin`."""
    cosines = functional.normalize(anchors) @ functional.normalize(positives).T
    hardest = cosines.masked_fill(labels[:, None] == labels, -torch.inf).amax(1)
    return (hardest - cosines.diagonal() + margin).relu().mean()


def angular_logits(
    features: Tensor, weights: Tensor, labels: Tensor, angle: Tensor | float, offset: Tensor | float = 0
) -> Tensor:
    """Cosines to the class weights. The right class's is cos(theta + `angle`) - `offset`.

    Past pi the cosine would rise again, so there it carries on falling.
    """
    with torch.autocast(features.device.type, enabled=False):
        cosines = functional.normalize(features.float()) @ functional.normalize(weights).T
        own = cosines.gather(1, labels[:, None])[:, 0].clamp(-1 + 1e-6, 1 - 1e-6)
        angle = torch.zeros_like(own) + angle
        turned = (own.acos() + angle).clamp(min=0)
        target = torch.where(turned < torch.pi, turned.cos(), own - angle * angle.sin()) - offset
        return cosines.scatter(1, labels[:, None], target[:, None])
