"""FDRD's losses: Eq. 12 in stage 1, Eq. 13 in stage 2.

A batch holds the first modality's samples, then as many of the second's. What a map is decomposed into is a
subclass's to say. Without one, this is plain fine-tuning.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import binary_loss, kl_to_standard_normal, reverse_gradient
from fdrd.losses.identity import hardest_triplet, squared_distance
from fdrd.methods.fdrd.modules import DecomposingNetwork, ModalityCvae
from fdrd.methods.fdrd.params import LossParams, ModelParams
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.parts import extract
from fdrd.training.task import Task
from fdrd.training.tuning import ForwardPass, Terms, Tuning

SAMPLED = 768  # training pictures, on which a start is measured


class Fdrd(Tuning):
    network: DecomposingNetwork

    def __init__(self, task: Task, model: ModelParams, loss: LossParams, swap: bool, mix: float) -> None:
        """It has stage 2's terms if `swap`. `mix` is Eq. 11's lambda."""
        network = task.data.network(DecomposingNetwork, model)
        super().__init__(network, task, cosine=loss.classifier == "cosine")  # with P_id
        self.model, self.loss, self.swap, self.mix = model, loss, swap, mix
        self.adversary = nn.Sequential(
            nn.Linear(network.params.width, model.hidden), nn.ReLU(), nn.Linear(model.hidden, 1)
        )

    def kind_of_step(self, batch: Batch) -> bool:
        return self.swap

    def terms(self, seen: ForwardPass) -> Terms:
        terms, weights = self.identity_terms(seen) | self.decomposition_terms(seen), self.loss.weights
        return {name: weight * term for name, term in terms.items() if (weight := getattr(weights, name))}

    def identity_terms(self, seen: ForwardPass) -> Terms:
        """Eq. 5, and DANN's term, which the paper's baseline has."""
        loss, identity, labels = self.loss, seen.identity, seen.labels
        count = len(labels) if loss.centre_reduction == "sum" else 1
        terms = {
            "identity": self.cross_entropy(identity, seen),
            "centre": count * self.per_element(self.centre_loss(identity, labels), identity),
        }
        if loss.weights.adversary:
            terms["adversary"] = binary_loss(self.adversary(reverse_gradient(identity)), seen.modality)
        return terms

    def decomposition_terms(self, seen: ForwardPass) -> Terms:
        return {}

    def cross_entropy(self, identity: Tensor, seen: ForwardPass) -> Tensor:
        return self.classify(identity, seen.labels, seen.modality, self.loss.scale, self.loss.margin)

    def per_element(self, summed: Tensor, vectors: Tensor) -> Tensor:
        return summed / vectors.shape[1] if self.loss.element_means else summed


class Decomposing(Fdrd):
    """Identity parts and modality features are maps, (sample, channel, height, width)."""

    modality_classifier: nn.Linear  # P_m
    cvae: ModalityCvae

    def basic(self, seen: ForwardPass) -> Tensor:
        """The backbone's maps that are decomposed."""
        raise NotImplementedError

    def decompose(self, seen: ForwardPass) -> tuple[Tensor, Tensor]:
        """Those maps' identity parts and modality features."""
        raise NotImplementedError

    def restore(self, identity: Tensor, modality_features: Tensor) -> Tensor:
        """Eq. 11. The modality features have been multiplied by lambda."""
        raise NotImplementedError

    def last_maps(self, basic: Tensor) -> Tensor:
        """What the rest of the backbone makes of basic maps, be they real or restored."""
        raise NotImplementedError

    def consistency(self, restored: Tensor, swapped: Tensor, seen: ForwardPass) -> Terms:
        """Eqs. 2 and 3: the second decomposition."""
        raise NotImplementedError

    def sampled(self, measure: Callable[[Tensor], Tensor]) -> tuple[Tensor, Tensor]:
        """A measure of the network's inputs for some training pictures, and their modalities."""
        task = self.task
        samples = np.unique(np.linspace(0, len(task.rows) - 1, SAMPLED).astype(int))
        inputs = task.data.inputs(self.network.to(task.data.device.place))
        found = extract(
            lambda rows: {"": measure(inputs.views(rows, mirror=False))}, task.rows[samples], task.data.device
        )
        return found[""].float(), task.modalities[torch.from_numpy(samples)]

    def decomposition_terms(self, seen: ForwardPass) -> Terms:
        identity, features = self.decompose(seen)
        terms = {"modality": self.modality_loss(features, seen.modality)}  # Eq. 6
        if self.model.cvae:  # Eqs. 9 and 10
            drawn, mean, log_variance = self.cvae(features, seen.modality)
            terms["cvae_error"] = functional.mse_loss(drawn, features.detach())
            terms["cvae_kl"] = self.per_element(kl_to_standard_normal(mean, log_variance), mean)
            features = drawn
        restored = self.restore(identity, self.mix * features)
        # Eq. 1 adds the two modalities' means.
        terms["restoration"] = 2 * functional.l1_loss(restored.float(), self.basic(seen).detach().float())
        if not self.swap:
            return terms
        swapped = self.restore(identity, self.mix * exchanged(features))
        if self.model.structure == "drd":
            return terms | self.consistency(restored, swapped, seen)
        own, other = (pool(self.last_maps(maps)) for maps in (restored, swapped))
        return terms | {"triplet": hardest_triplet(own - own.mean(0), other - other.mean(0), seen.labels)}

    def modality_loss(self, features: Tensor, modality: Tensor) -> Tensor:
        return binary_loss(self.modality_classifier(pool(features)), modality)

    def identity_consistency(self, again: Tensor, seen: ForwardPass) -> Terms:
        """Eq. 2, for one restoration of each sample. It adds the two modalities' means."""
        distance = squared_distance(self.unit_if_cosine(again), self.unit_if_cosine(seen.identity))
        return {
            "consistency_distance": 2 * self.per_element(distance, again),
            "consistency_identity": 2 * self.cross_entropy(again, seen),
        }


def exchanged(batch: Tensor) -> Tensor:
    """For each sample, that of one of the other modality."""
    return batch.roll(len(batch) // 2, 0)
