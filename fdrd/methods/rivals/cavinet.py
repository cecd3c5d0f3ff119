"""CaVINet: a tower for each modality, a shared projection, and private ones orthogonal to it."""

import copy
from typing import Any

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from fdrd.model.network import Network
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class Towers(Network):
    """Photos take `body`, and the other modality an untied copy of it. The detail is from `body`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.other_body = copy.deepcopy(self.body)

    def last_map(self, frozen: Tensor, middle: Tensor, modality: Tensor) -> Tensor:
        photos = super().last_map(frozen, middle, modality)
        return torch.where(modality[:, None, None, None] == 1, photos, self.other_body(frozen))


class CaviNet(Rival):
    class Settings(RivalSettings):
        orthogonality: NonNegativeFloat

    settings: Settings
    network_type = Towers
    network: Towers
    warm_started = (*Rival.warm_started, "network.other_body", "private")
    backbone_copies = (*Rival.backbone_copies, "network.other_body")

    def build(self) -> None:
        people = self.classifier.out_features
        self.private = nn.ModuleList(nn.Linear(self.channels, self.width) for _ in range(2))
        self.heads = nn.ModuleList(nn.Linear(self.width, people, bias=False) for _ in range(2))
        for weight in self.heads.parameters():
            nn.init.zeros_(weight)
        self.verifier = nn.Parameter(torch.tensor([10.0, -3.0]))  # the slope and level of a cosine

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        """A batch is sorted by modality, so each tower needs to run on its own half only."""
        frozen, _ = self.network.run_trunk(batch.inputs, self.network.cached)
        others, photos = frozen.chunk(2)
        return frozen, torch.cat([self.network.other_body(others), self.network.body(photos)])

    def terms(self, seen: ForwardPass) -> Terms:
        halves = zip(self.private, self.heads, pool(seen.maps).chunk(2), strict=True)
        own = torch.cat(
            [head(functional.dropout(private(x), 0.6, self.training)) for private, head, x in halves]
        )
        shared = functional.normalize(self.network.head.reduce.weight.flatten(1))
        overlaps = [
            (functional.normalize(w) @ shared.T).square().sum()
            for w in self.private.parameters()
            if w.ndim == 2
        ]
        return {
            "identity": 2
            * self.cross_entropy(self.classifier(seen.identity) + own, seen),  # once for each modality
            "verification": self._verification(seen),
            "orthogonality": self.settings.orthogonality * torch.stack(overlaps).sum() / (2 * self.width),
        }

    def _verification(self, seen: ForwardPass) -> Tensor:
        """Unpaired data has no matching pair across modalities, so any two pictures in the batch count."""
        features = functional.normalize(seen.identity)
        logits = self.verifier[0] * (features @ features.T).float() + self.verifier[1]
        same = seen.labels[:, None] == seen.labels
        matching = same.triu(1)
        accept = (functional.softplus(-logits) * matching).sum() / matching.sum().clamp(min=1)
        reject = (functional.softplus(logits) * ~same).sum() / (~same).sum().clamp(min=1)
        return (accept + reject) / 2


METHOD = CaviNet
