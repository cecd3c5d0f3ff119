"""Starting FDRD's modules from the closed-form solution, so that training begins where that ends."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from fdrd.evaluation.vectors import Floats
from fdrd.evaluation.whitening import group_means, within_whitener
from fdrd.methods.fdrd.objective import Fdrd

SHRINKAGE = 3.0


@torch.no_grad()
def start(method: Fdrd, pooled: Floats, pretrained_projection: Tensor, fresh: bool) -> None:
    """`pooled` holds the untuned backbone's features of the training pictures.

    A method that is not `fresh` has its weights already, and only needs its teacher.
    """
    model = method.recipe.model
    if not (method.recipe.loss.weights.distillation or (model.closed_form_start and fresh)):
        return
    labels, modality = method.labels.numpy(), method.modalities.numpy()
    means = group_means(pooled, modality)
    centred = torch.from_numpy(pooled - means[modality])
    whitener = torch.from_numpy(within_whitener(centred.numpy(), labels, shrinkage=SHRINKAGE))
    reduce, expand = _reduction(centred, whitener, pretrained_projection, model.width)
    method.teacher = centred @ reduce
    if not (model.closed_form_start and fresh):
        return

    middle = torch.from_numpy(means.mean(0))
    parts = method.network.decomposition
    parts.reduce.weight.copy_(reduce.T[..., None, None])
    parts.reduce.bias.copy_(-middle @ reduce)  # type: ignore[union-attr]
    parts.offsets.copy_((torch.from_numpy(means) - middle) @ reduce)
    method.fusion.expand.weight.copy_(expand.T[..., None, None])
    method.fusion.expand.bias.copy_(middle)  # type: ignore[union-attr]
    # With no code, the CVAE gives each modality's mean.
    places = method.network.map_shape[1:].numel()
    method.cvae.decoder.weight.mul_(0.05)[:, -2:] = parts.offsets.T.repeat_interleave(places, 0)
    method.cvae.decoder.bias.zero_()
    placed = method.placed(method.teacher)
    method.centres = torch.from_numpy(np.asarray(group_means(placed.numpy(), labels)))
    method.classifier.weight.copy_(functional.normalize(method.centres))


def _reduction(centred: Tensor, whitener: Tensor, projection: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """Whitening, then the `width` main directions, scaled to unit variance; and its inverse."""
    white = centred @ whitener
    covariance = white.T @ white / len(white)
    # A few pictures span few directions. The pretrained projection supplies the rest.
    known = torch.linalg.qr(torch.linalg.solve_triangular(whitener, projection.T, upper=True)).Q
    directions = torch.linalg.eigh(covariance + 0.01 * covariance.diagonal().mean() * known @ known.T)[1]
    directions = directions[:, -width:]
    scale = (white @ directions).square().mean().sqrt()
    inverse = torch.linalg.solve_triangular(whitener, directions.T, upper=True, left=False)
    return whitener @ directions / scale, inverse * scale
