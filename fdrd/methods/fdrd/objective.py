"""FDRD's losses: Eq. 12 in stage 1, Eq. 13 in stage 2.

A batch holds the first modality's samples, then as many of the second's.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import binary_loss, kl_to_standard_normal, reverse_gradient
from fdrd.losses.identity import hardest_triplet, squared_distance
from fdrd.methods.fdrd.modules import DecomposingNetwork, Fusion, ModalityCvae
from fdrd.methods.fdrd.params import LossParams, ModelParams
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.task import Task
from fdrd.training.tuning import ForwardPass, Terms, Tuning


class Fdrd(Tuning):
    network: DecomposingNetwork
    warm_started = (*Tuning.warm_started, "fusion.expand", "network.head.spatial")

    def __init__(self, task: Task, model: ModelParams, loss: LossParams, swap: bool, mix: float) -> None:
        """It has stage 2's terms if `swap`. `mix` is Eq. 11's lambda."""
        network = task.data.network(DecomposingNetwork, model)
        super().__init__(network, task, cosine=loss.classifier == "cosine")  # with P_id
        self.model, self.loss, self.swap, self.mix = model, loss, swap, mix
        self.modality_classifier = nn.Linear(network.params.width, 1)  # P_m
        self.adversary = nn.Sequential(
            nn.Linear(network.params.width, model.hidden), nn.ReLU(), nn.Linear(model.hidden, 1)
        )
        self.fusion = Fusion(network.map_shape[0], model.model_copy(update={"width": network.params.width}))
        self.cvae = ModalityCvae(network.params.width * network.map_shape[1:].numel(), model.latent)
        if model.closed_form_start:
            self._start_restoring()

    @torch.no_grad()
    def _start_restoring(self) -> None:
        """S' starts as the inverse of D. With no code, the CVAE gives each modality's mean."""
        self.fusion.expand.weight.copy_(self.start.expand.T[..., None, None])
        self.fusion.expand.bias.copy_(self.start.means.mean(0))  # type: ignore[union-attr]
        places = self.network.map_shape[1:].numel()
        self.cvae.decoder.weight.mul_(0.05)[:, -2:] = self.network.head.offsets.T.repeat_interleave(places, 0)
        self.cvae.decoder.bias.zero_()

    def kind_of_step(self, batch: Batch) -> bool:
        return self.swap

    def terms(self, seen: ForwardPass) -> Terms:
        model, labels, modality, maps = self.model, seen.labels, seen.modality, seen.maps
        identity_maps, modality_maps = seen.identity_maps, seen.reduced.float() - seen.identity_maps

        terms = self._identity_terms(seen.identity, labels, modality)
        if model.structure != "none":
            terms["modality"] = binary_loss(self.modality_classifier(pool(modality_maps)), modality)  # Eq. 6
            if model.cvae:  # Eqs. 9 and 10
                drawn, mean, log_variance = self.cvae(modality_maps, modality)
                terms["cvae_error"] = functional.mse_loss(drawn, modality_maps.detach())
                terms["cvae_kl"] = self._per_element(kl_to_standard_normal(mean, log_variance), mean)
                modality_maps = drawn
            restored = self.fusion(identity_maps + self.mix * modality_maps)  # Eq. 11
            # Eq. 1 adds the two modalities' means.
            terms["restoration"] = 2 * functional.l1_loss(restored.float(), maps.detach().float())
            if self.swap:
                swapped = self.fusion(identity_maps + self.mix * modality_maps.roll(len(labels) // 2, 0))
                if model.structure == "drd":
                    terms |= self._consistency(restored, swapped, seen)
                else:
                    own, other = (pool(both) - pool(both).mean(0) for both in (restored, swapped))
                    terms["triplet"] = hardest_triplet(own, other, labels)
        weights = self.loss.weights
        return {name: weight * term for name, term in terms.items() if (weight := getattr(weights, name))}

    def _identity_terms(self, identity: Tensor, labels: Tensor, modality: Tensor) -> Terms:
        """Eq. 5, and DANN's term, which the paper's baseline has."""
        loss = self.loss
        count = len(labels) if loss.centre_reduction == "sum" else 1
        terms = {
            "identity": self._classify(identity, labels, modality),
            "centre": count * self._per_element(self.centre_loss(identity, labels), identity),
        }
        if loss.weights.adversary:
            terms["adversary"] = binary_loss(self.adversary(reverse_gradient(identity)), modality)
        return terms

    def _consistency(self, restored: Tensor, swapped: Tensor, seen: ForwardPass) -> Terms:
        """Eqs. 2 and 3: the second decomposition. Each adds four means: two modalities, into two."""
        head, labels, modality = self.network.head, seen.labels, seen.modality
        into = torch.cat([modality, 1 - modality])
        identity_maps, modality_maps = head.split(
            head.reduce(torch.cat([restored, swapped])), into, seen.offsets
        )
        first = self.unit_if_cosine(seen.identity).repeat(2, 1)
        again = pool(identity_maps)
        return {
            "consistency_distance": 4
            * self._per_element(squared_distance(self.unit_if_cosine(again), first), first),
            "consistency_identity": 4 * self._classify(again, labels.repeat(2), modality.repeat(2)),
            "consistency_modality": 4 * binary_loss(self.modality_classifier(pool(modality_maps)), into),
        }

    def _per_element(self, summed: Tensor, vectors: Tensor) -> Tensor:
        return summed / vectors.shape[1] if self.loss.element_means else summed

    def _classify(self, identity: Tensor, labels: Tensor, modality: Tensor) -> Tensor:
        return self.classify(identity, labels, modality, self.loss.scale, self.loss.margin)
