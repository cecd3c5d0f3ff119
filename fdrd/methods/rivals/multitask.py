"""Dynamic multi-task learning: three branches, weighed by a layer that favours the hardest."""

import copy

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.identity import moved_centres, squared_distance
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms


class MultiTask(Rival):
    class Settings(RivalSettings):
        centre_weight: NonNegativeFloat

    settings: Settings
    warm_started = (*Rival.warm_started, "branches", "heads")
    backbone_copies = (*Rival.backbone_copies, "branches.0.0", "branches.1.0")
    unit_centres: Tensor  # (task, person, width)

    def build(self) -> None:
        """The network's own last block and head are the joint branch, which recognises."""
        own = nn.Sequential(self.network.body[-1:], self.network.head.reduce)
        self.branches = nn.ModuleList(copy.deepcopy(own) for _ in range(2))
        self.heads = nn.ModuleList(copy.deepcopy(self.classifier) for _ in range(2))
        self.weigher = nn.Linear(self.channels, 3)
        self.register_buffer("unit_centres", functional.normalize(self.centres).repeat(3, 1, 1))

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        """In place of the trunk's maps, those at which the branches part."""
        frozen, _ = self.network.run_trunk(batch.inputs, self.network.cached)
        fork = self.network.body[:-1](frozen)
        return fork, self.network.body[-1:](fork)

    def terms(self, seen: ForwardPass) -> Terms:
        half = len(seen.labels) // 2
        tasks: list[tuple[Tensor, nn.Module, slice]] = [(seen.identity, self.classifier, slice(None))]
        for branch, head, part in zip(
            self.branches, self.heads, (slice(half), slice(half, None)), strict=True
        ):
            features = pool(branch(seen.frozen[part]))
            tasks.append((features - features.mean(0), head, part))
        found = []
        for task, (features, head, part) in enumerate(tasks):
            unit, labels = functional.normalize(features), seen.labels[part]
            distance = squared_distance(unit, self.unit_centres[task, labels])
            self.unit_centres[task] = moved_centres(self.unit_centres[task], unit, labels)
            found.append(
                self.cross_entropy(head(features), seen, part) + self.settings.centre_weight * distance
            )
        losses = torch.stack(found)
        weights = (
            (2 * functional.normalize(self.weigher(pool(seen.maps).detach()).float())).softmax(1).mean(0)
        )
        # Trained on the first term, the weights would favour the easiest task.
        return {
            "tasks": (weights.detach() * losses).sum(),
            "task_weights": (weights / (losses.detach() + 0.01)).sum(),
        }


METHOD = MultiTask
