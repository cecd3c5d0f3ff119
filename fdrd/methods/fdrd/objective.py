"""FDRD's losses: Eq. 12 in stage 1, Eq. 13 in stage 2.

A batch holds the first modality's samples, then as many of the second's.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import kl_to_standard_normal, reverse_gradient
from fdrd.losses.identity import (
    cosine_logits,
    cross_entropy_among,
    hardest_triplet,
    moved_centres,
    squared_distance,
)
from fdrd.methods.fdrd.modules import Fusion, ModalityCvae
from fdrd.methods.fdrd.network import Network
from fdrd.methods.fdrd.params import Recipe
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.loop import Method

Terms = dict[str, Tensor]


class Fdrd(Method):
    labels: Tensor  # (training picture,)
    modalities: Tensor  # (training picture,)
    rivals: Tensor  # (modality, person): whom a sample of that modality is told apart from
    teacher: Tensor  # (training picture, width): identity features before any training
    centres: Tensor  # (person, width)

    def __init__(self, network: Network, labels: Tensor, modalities: Tensor, recipe: Recipe) -> None:
        super().__init__()
        model, people = recipe.model, int(labels.max()) + 1
        self.network, self.recipe = network, recipe
        self.swap, self.mix = False, 1.0  # whether this is stage 2, and Eq. 11's lambda
        self.classifier = nn.Linear(model.width, people, bias=recipe.loss.classifier == "linear")  # P_id
        self.modality_classifier = nn.Linear(model.width, 1)  # P_m
        self.adversary = nn.Sequential(
            nn.Linear(model.width, model.hidden), nn.ReLU(), nn.Linear(model.hidden, 1)
        )
        self.fusion = Fusion(network.map_shape[0], model)
        self.cvae = ModalityCvae(model.width * network.map_shape[1:].numel(), model.latent)
        rivals = torch.full((2, people), not recipe.loss.within_modality)
        rivals[modalities, labels] = True
        teacher = torch.zeros(len(labels), model.width)
        for name, value in dict(labels=labels, modalities=modalities, rivals=rivals, teacher=teacher).items():
            self.register_buffer(name, value, persistent=False)
        self.register_buffer("centres", torch.zeros(people, model.width))

    def rate_factor(self, name: str, parameter: Tensor) -> float:
        """Relative steps make one rate right for every tensor, whatever the scale of its weights."""
        if not self.recipe.train.relative_steps:
            return 1.0
        size = max(float(parameter.detach().square().mean().sqrt()), 1e-3)
        started_well = name.startswith(("network.body", "classifier")) or any(
            part in name for part in (".reduce.", ".expand.", ".spatial")
        )
        return size if started_well else max(size, 0.1)

    def losses(self, batch: Batch) -> Terms:
        labels, modality = self.labels[batch.samples], self.modalities[batch.samples]
        parts, model = self.network.decomposition, self.recipe.model
        maps = self.network.body(self.network.frozen(batch.inputs))
        reduced = parts.reduce(maps)
        offsets = pool(reduced).unflatten(0, (2, -1)).mean(1)
        parts.offsets.lerp_(offsets.detach(), 0.1)
        identity_maps, modality_maps = parts.split(reduced, modality, offsets)
        identity = pool(identity_maps)

        terms = self._identity_terms(identity, labels, modality, batch.samples)
        if model.structure != "none":
            terms["modality"] = _modality_loss(self.modality_classifier(pool(modality_maps)), modality)
            if model.cvae:  # Eqs. 9 and 10
                drawn, mean, log_variance = self.cvae(modality_maps, modality)
                terms["cvae_error"] = functional.mse_loss(drawn, modality_maps.detach())
                terms["cvae_kl"] = kl_to_standard_normal(mean, log_variance)
                modality_maps = drawn
            restored = self.fusion(identity_maps + self.mix * modality_maps)  # Eq. 11
            # Eq. 1 adds the two modalities' means.
            terms["restoration"] = 2 * functional.l1_loss(restored.float(), maps.detach().float())
            if self.swap:
                swapped = self.fusion(identity_maps + self.mix * modality_maps.roll(len(labels) // 2, 0))
                if model.structure == "drd":
                    terms |= self._consistency(restored, swapped, identity, labels, modality, offsets)
                else:
                    own, other = (pool(both) - pool(both).mean(0) for both in (restored, swapped))
                    terms["triplet"] = hardest_triplet(own, other, labels)
        weights = self.recipe.loss.weights
        return {name: weight * term for name, term in terms.items() if (weight := getattr(weights, name))}

    def _identity_terms(self, identity: Tensor, labels: Tensor, modality: Tensor, samples: Tensor) -> Terms:
        """Eq. 5, and the two terms on identity features that the paper's method does not have."""
        loss, placed = self.recipe.loss, self.placed(identity)
        count = len(labels) if loss.centre_reduction == "sum" else 1
        terms = {
            "identity": self._classify(identity, labels, modality),
            "centre": count / 2 * squared_distance(placed, self.centres[labels]),
        }
        self.centres = moved_centres(self.centres, placed, labels)
        photos = slice(len(labels) // 2, None)
        terms["distillation"] = (
            1 - functional.cosine_similarity(identity[photos], self.teacher[samples[photos]]).mean()
        )
        if loss.weights.adversary:
            terms["adversary"] = _modality_loss(self.adversary(reverse_gradient(identity)), modality)
        return terms

    def _consistency(
        self,
        restored: Tensor,
        swapped: Tensor,
        identity: Tensor,
        labels: Tensor,
        modality: Tensor,
        offsets: Tensor,
    ) -> Terms:
        """Eqs. 2 and 3: the second decomposition. Each adds four means: two modalities, into two."""
        parts, into = self.network.decomposition, torch.cat([modality, 1 - modality])
        identity_maps, modality_maps = parts.split(
            parts.reduce(torch.cat([restored, swapped])), into, offsets
        )
        again = pool(identity_maps)
        return {
            "consistency_distance": 4
            * squared_distance(self.placed(again), self.placed(identity).repeat(2, 1)),
            "consistency_identity": 4 * self._classify(again, labels.repeat(2), modality.repeat(2)),
            "consistency_modality": 4 * _modality_loss(self.modality_classifier(pool(modality_maps)), into),
        }

    def placed(self, identity: Tensor) -> Tensor:
        """Distances are taken where the classifier looks: on the unit sphere, if it uses cosines."""
        return functional.normalize(identity) if self.recipe.loss.classifier == "cosine" else identity

    def _classify(self, identity: Tensor, labels: Tensor, modality: Tensor) -> Tensor:
        loss = self.recipe.loss
        with torch.autocast(identity.device.type, enabled=False):
            if loss.classifier == "cosine":
                logits = cosine_logits(identity, self.classifier.weight, labels, loss.scale, loss.margin)
            else:
                logits = self.classifier(identity)
        return cross_entropy_among(logits, labels, self.rivals[modality])


def _modality_loss(logits: Tensor, modality: Tensor) -> Tensor:
    """Eq. 6."""
    return functional.binary_cross_entropy_with_logits(logits[:, 0].float(), modality.float())
