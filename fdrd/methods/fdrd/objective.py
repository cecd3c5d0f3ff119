"""FDRD's losses: Eq. 12 in stage 1, Eq. 13 in stage 2.

A batch holds the first modality's samples, then as many of the second's.
"""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import binary_loss, kl_to_standard_normal, reverse_gradient
from fdrd.losses.identity import hardest_triplet, squared_distance
from fdrd.methods.fdrd.modules import Decomposition, Fusion, ModalityCvae
from fdrd.methods.fdrd.params import Recipe
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.closed_form import ClosedForm
from fdrd.training.network import Network
from fdrd.training.tuning import Task, Terms, Tuning


class Fdrd(Tuning):
    started_well = (*Tuning.started_well, "fusion.expand", "network.decomposition.spatial")

    def __init__(self, network: Network, task: Task, recipe: Recipe) -> None:
        super().__init__(network, task, cosine=recipe.loss.classifier == "cosine")  # with P_id
        model, self.recipe = recipe.model, recipe
        self.swap, self.mix = False, 1.0  # whether this is stage 2, and Eq. 11's lambda
        self.modality_classifier = nn.Linear(network.params.width, 1)  # P_m
        self.adversary = nn.Sequential(
            nn.Linear(network.params.width, model.hidden), nn.ReLU(), nn.Linear(model.hidden, 1)
        )
        self.fusion = Fusion(network.map_shape[0], model.model_copy(update={"width": network.params.width}))
        self.cvae = ModalityCvae(network.params.width * network.map_shape[1:].numel(), model.latent)
        if model.closed_form_start:
            self._start_restoring(task.closed)

    @property
    def parts(self) -> Decomposition:
        return cast(Decomposition, self.network.decomposition)

    @torch.no_grad()
    def _start_restoring(self, closed: ClosedForm) -> None:
        """S' starts as the inverse of D. With no code, the CVAE gives each modality's mean."""
        self.fusion.expand.weight.copy_(closed.expand.T[..., None, None])
        self.fusion.expand.bias.copy_(closed.means.mean(0))  # type: ignore[union-attr]
        places = self.network.map_shape[1:].numel()
        self.cvae.decoder.weight.mul_(0.05)[:, -2:] = self.parts.offsets.T.repeat_interleave(places, 0)
        self.cvae.decoder.bias.zero_()

    def losses(self, batch: Batch) -> Terms:
        labels, modality = self.labels[batch.samples], self.modalities[batch.samples]
        parts, model = self.parts, self.recipe.model
        maps = self.network.body(self.network.frozen(batch.inputs))
        reduced = parts.reduce(maps)
        offsets = parts.batch_offsets(reduced)
        identity_maps, modality_maps = parts.split(reduced, modality, offsets)
        identity = pool(identity_maps)

        terms = self._identity_terms(identity, labels, modality, batch.samples)
        if model.structure != "none":
            terms["modality"] = binary_loss(self.modality_classifier(pool(modality_maps)), modality)  # Eq. 6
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
        loss = self.recipe.loss
        count = len(labels) if loss.centre_reduction == "sum" else 1
        terms = {
            "identity": self._classify(identity, labels, modality),
            "centre": count * self.centre_loss(identity, labels),
            "distillation": self.distillation(identity, samples),
        }
        if loss.weights.adversary:
            terms["adversary"] = binary_loss(self.adversary(reverse_gradient(identity)), modality)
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
        parts, into = self.parts, torch.cat([modality, 1 - modality])
        identity_maps, modality_maps = parts.split(
            parts.reduce(torch.cat([restored, swapped])), into, offsets
        )
        again = pool(identity_maps)
        return {
            "consistency_distance": 4
            * squared_distance(self.placed(again), self.placed(identity).repeat(2, 1)),
            "consistency_identity": 4 * self._classify(again, labels.repeat(2), modality.repeat(2)),
            "consistency_modality": 4 * binary_loss(self.modality_classifier(pool(modality_maps)), into),
        }

    def _classify(self, identity: Tensor, labels: Tensor, modality: Tensor) -> Tensor:
        return self.classify(identity, labels, modality, self.recipe.loss.scale, self.recipe.loss.margin)
