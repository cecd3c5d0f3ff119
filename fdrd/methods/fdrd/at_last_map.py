"""The paper's decomposition: a learnt split of the backbone's last map."""

from typing import Any

import torch
from torch import Tensor, nn

from fdrd.methods.fdrd.modules import Fusion, ModalityCvae
from fdrd.methods.fdrd.objective import Decomposing
from fdrd.networks.backbone import pool
from fdrd.training.tuning import ForwardPass, Terms


class AtLastMap(Decomposing):
    warm_started = (*Decomposing.warm_started, "fusion.expand", "network.head.spatial")

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        width, shape = self.network.params.width, self.network.map_shape
        self.modality_classifier = nn.Linear(width, 1)
        self.fusion = Fusion(shape[0], self.model.model_copy(update={"width": width}))
        self.cvae = ModalityCvae(width * shape[1:].numel(), self.model.latent)
        self._start_restoring()
        if not self.model.closed_form_start:
            self._start_separating()

    @torch.no_grad()
    def _start_separating(self) -> None:
        """S's last norm gives back the usual size of its input, which leaves little modality feature."""
        head, blocks = self.network.head, self.network.blocks[self.network.cached :]
        sizes, _ = self.sampled(lambda inputs: head.reduce(blocks(inputs)).flatten(1).std(1))
        head.separator[-2].weight.fill_(sizes.mean())  # type: ignore[index, operator]

    @torch.no_grad()
    def _start_restoring(self) -> None:
        """S' starts as the inverse of D. With no code, the CVAE gives each modality's mean."""
        self.fusion.expand.weight.copy_(self.start.expand.T[..., None, None])
        self.fusion.expand.bias.copy_(self.start.means.mean(0))  # type: ignore[union-attr]
        places = self.network.map_shape[1:].numel()
        self.cvae.decoder.weight.mul_(0.05)[:, -2:] = self.network.head.offsets.T.repeat_interleave(places, 0)
        self.cvae.decoder.bias.zero_()

    def basic(self, seen: ForwardPass) -> Tensor:
        return seen.maps

    def decompose(self, seen: ForwardPass) -> tuple[Tensor, Tensor]:
        if self.loss.detach_modality:
            _, features = self.network.head.split(seen.reduced.detach(), seen.modality, seen.offsets.detach())
            return seen.identity_maps, features
        return seen.identity_maps, seen.reduced.float() - seen.identity_maps

    def restore(self, identity: Tensor, modality_features: Tensor) -> Tensor:
        restored: Tensor = self.fusion(identity + modality_features)
        return restored

    def last_maps(self, basic: Tensor) -> Tensor:
        return basic

    def consistency(self, restored: Tensor, swapped: Tensor, seen: ForwardPass) -> Terms:
        head, parts = self.network.head, []
        for maps, into in ((restored, seen.modality), (swapped, 1 - seen.modality)):
            identity, features = head.split(head.reduce(maps), into, seen.offsets)
            modality = {"consistency_modality": 2 * self.modality_loss(features, into)}
            parts.append(self.identity_consistency(pool(identity), seen) | modality)
        return {name: parts[0][name] + parts[1][name] for name in parts[0]}
