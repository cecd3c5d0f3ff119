"""What every way of tuning a network shares, so that methods differ in their own mechanism alone.

A batch holds the first modality's samples, then as many of the second's.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.evaluation.whitening import group_means
from fdrd.losses.identity import cosine_logits, cross_entropy_among, moved_centres, squared_distance
from fdrd.training.closed_form import ClosedForm
from fdrd.training.loop import Method
from fdrd.training.network import Network

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class Task:
    """A fold's training pictures. A batch's samples are places in these."""

    labels: Tensor
    modalities: Tensor
    closed: ClosedForm
    within_modality: bool
    relative_steps: bool


class Tuning(Method):
    labels: Tensor  # (training picture,)
    modalities: Tensor  # (training picture,)
    rivals: Tensor  # (modality, person): whom a sample of that modality is told apart from
    teacher: Tensor  # (training picture, width): identity features before any training
    centres: Tensor  # (person, width)
    started_well: tuple[str, ...] = ("network.body", "classifier", "network.decomposition.reduce")
    needs_pixels = False  # in `Batch.pixels`, even when the trunk is cached

    def __init__(self, network: Network, task: Task, cosine: bool) -> None:
        """The classifier, and distances with it, work on the unit sphere if `cosine`."""
        super().__init__()
        width, people = network.params.width, int(task.labels.max()) + 1
        self.network, self.cosine, self.relative_steps = network, cosine, task.relative_steps
        self.classifier = nn.Linear(width, people, bias=not cosine)
        rivals = torch.full((2, people), not task.within_modality)
        rivals[task.modalities, task.labels] = True
        given = dict(labels=task.labels, modalities=task.modalities, teacher=task.closed.features)
        for name, value in (given | {"rivals": rivals}).items():
            self.register_buffer(name, value, persistent=False)
        self.register_buffer("centres", torch.zeros(people, width))
        if network.params.closed_form_start:
            self._start(task.closed)

    @torch.no_grad()
    def _start(self, closed: ClosedForm) -> None:
        head, middle = self.network.decomposition, closed.means.mean(0)
        head.reduce.weight.copy_(closed.reduce.T[..., None, None])
        head.reduce.bias.copy_(-middle @ closed.reduce)  # type: ignore[union-attr]
        head.offsets.copy_((closed.means - middle) @ closed.reduce)
        self.centres = torch.from_numpy(group_means(self.placed(self.teacher).numpy(), self.labels.numpy()))
        self.classifier.weight.copy_(functional.normalize(self.centres))

    def rate_factor(self, name: str, parameter: Tensor) -> float:
        """Relative steps make one rate right for every tensor, whatever the scale of its weights."""
        if not self.relative_steps:
            return 1.0
        size = max(float(parameter.detach().square().mean().sqrt()), 1e-3)
        return size if name.startswith(self.started_well) else max(size, 0.1)

    def arranged(self, samples: Tensor) -> Tensor:
        """The samples of a batch, given those that were drawn for it. Both are on the CPU."""
        return samples

    def placed(self, identity: Tensor) -> Tensor:
        return functional.normalize(identity) if self.cosine else identity

    def classify(
        self, identity: Tensor, labels: Tensor, modality: Tensor, scale: float = 1, margin: float = 0
    ) -> Tensor:
        """Cross-entropy. `scale` and `margin` are CosFace's, for a cosine classifier."""
        with torch.autocast(identity.device.type, enabled=False):
            if self.cosine:
                logits = cosine_logits(identity, self.classifier.weight, labels, scale, margin)
            else:
                logits = self.classifier(identity)
        return cross_entropy_among(logits, labels, self.rivals[modality])

    def centre_loss(self, identity: Tensor, labels: Tensor) -> Tensor:
        """Half the mean squared distance to each person's centre. The centres then move."""
        placed = self.placed(identity)
        loss = squared_distance(placed, self.centres[labels]) / 2
        self.centres = moved_centres(self.centres, placed, labels)
        return loss

    def distillation(self, identity: Tensor, samples: Tensor) -> Tensor:
        photos = slice(len(samples) // 2, None)
        return 1 - functional.cosine_similarity(identity[photos], self.teacher[samples[photos]]).mean()
