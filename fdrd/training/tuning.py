"""What every way of tuning a network shares, so that methods differ in their own mechanism alone.

A batch holds the first modality's samples, then as many of the second's.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.identity import cosine_logits, cross_entropy_among, moved_centres, squared_distance
from fdrd.model.network import Network
from fdrd.model.whitening import group_means
from fdrd.networks.backbone import pool
from fdrd.training.batches import Batch
from fdrd.training.learning_curve import rank1_now
from fdrd.training.loop import Figures, Objective, Plan, Trainer
from fdrd.training.task import Task

Terms = dict[str, Tensor]


@dataclass(frozen=True)
class ForwardPass:
    batch: Batch
    labels: Tensor
    modality: Tensor
    frozen: Tensor  # the trunk's maps
    maps: Tensor  # the backbone's last maps
    reduced: Tensor  # those after D
    offsets: Tensor  # each modality's mean of them in this batch
    identity_maps: Tensor
    identity: Tensor


class Tuning(Objective):
    labels: Tensor  # (training picture,)
    modalities: Tensor  # (training picture,)
    softmax_mask: Tensor  # (modality, person): whom a sample of that modality is told apart from
    teacher: Tensor  # (training picture, width): identity features before any training
    centres: Tensor  # (person, width)
    # The layers that start from pretrained or closed-form weights, and so take small steps.
    warm_started: tuple[str, ...] = ("network.body", "classifier", "network.head.reduce")
    # The layers that train.backbone_rate slows. D starts as the backbone's own projection.
    backbone_copies: tuple[str, ...] = ("network.body", "network.head.reduce")
    needs_pixels = False  # in `Batch.pixels`, even when the trunk is cached

    def __init__(self, network: Network, task: Task, cosine: bool) -> None:
        """The classifier, and distances with it, work on the unit sphere if `cosine`."""
        super().__init__()
        width, people = network.params.width, int(task.labels.max()) + 1
        self.network, self.task, self.cosine = network, task, cosine
        self.start = task.start(width, network.params.closed_form_start)
        self.classifier = nn.Linear(width, people, bias=not cosine)
        mask = torch.full((2, people), not task.within_modality)
        mask[task.modalities, task.labels] = True
        given = dict(
            labels=task.labels, modalities=task.modalities, teacher=self.start.features, softmax_mask=mask
        )
        for name, value in given.items():
            self.register_buffer(name, value, persistent=False)
        self.register_buffer("centres", torch.zeros(people, width))
        if network.trains:
            self._start_head()

    @torch.no_grad()
    def _start_head(self) -> None:
        head, start, middle = self.network.head, self.start, self.start.means.mean(0)
        head.reduce.weight.copy_(start.reduce.T[..., None, None])
        head.reduce.bias.copy_(-middle @ start.reduce)  # type: ignore[union-attr]
        head.offsets.copy_((start.means - middle) @ start.reduce)
        self.centres = group_means(self.unit_if_cosine(self.teacher), self.labels)
        self.classifier.weight.copy_(functional.normalize(self.centres))

    def terms(self, seen: ForwardPass) -> Terms:
        """The method's own losses, already weighted."""
        raise NotImplementedError

    def forward_pass(self, batch: Batch, labels: Tensor, modality: Tensor) -> ForwardPass:
        head = self.network.head
        frozen, maps = self.maps(batch, modality)
        reduced = head.reduce(maps)
        offsets = head.batch_offsets(reduced) if self.training else head.offsets
        identity_maps = head.identity(reduced, modality, offsets)
        identity = pool(identity_maps)
        return ForwardPass(batch, labels, modality, frozen, maps, reduced, offsets, identity_maps, identity)

    def losses(self, batch: Batch) -> Terms:
        seen = self.forward_pass(batch, self.labels[batch.samples], self.modalities[batch.samples])
        terms = self.terms(seen)
        if self.task.distillation:
            photos = slice(len(seen.labels) // 2, None)
            cosines = functional.cosine_similarity(seen.identity[photos], self.teacher[batch.samples[photos]])
            terms["distillation"] = self.task.distillation * (1 - cosines.mean())
        return terms

    def maps(self, batch: Batch, modality: Tensor) -> tuple[Tensor, Tensor]:
        """The trunk's, and the last."""
        frozen, _ = self.network.run_trunk(batch.inputs, self.network.cached)
        return frozen, self.network.last_map(frozen, self.network.middle_map(frozen), modality)

    def rank1(self) -> Figures:
        return rank1_now(self.network, self.task.data, self.task.fold)

    def trainer(self, plan: Plan) -> Trainer:
        return Trainer(self, lambda step, _: self.batch(plan, step), plan, self.task.data.device)

    def batch(self, plan: Plan, step: int) -> Batch:
        samples = self.arranged(self.task.samples(plan, step))
        return self.task.batch(samples, self.network, self.needs_pixels, step / (plan.epochs * plan.steps))

    def arranged(self, samples: Tensor) -> Tensor:
        """The samples of a batch, given those that were drawn for it. Both are on the CPU."""
        return samples

    def rate_factor(self, name: str, parameter: Tensor) -> float:
        """Relative steps make one rate right for every tensor, whatever the scale of its weights."""
        train = self.task.train
        share = train.backbone_rate if name.startswith(self.backbone_copies) else 1.0
        if not train.relative_steps:
            return share
        size = max(float(parameter.detach().square().mean().sqrt()), 1e-3)
        return share * (size if name.startswith(self.warm_started) else max(size, 0.1))

    def unit_if_cosine(self, identity: Tensor) -> Tensor:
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
        return cross_entropy_among(logits, labels, self.softmax_mask[modality])

    def centre_loss(self, identity: Tensor, labels: Tensor) -> Tensor:
        """Half the mean squared distance to each person's centre. The centres then move."""
        features = self.unit_if_cosine(identity)
        loss = squared_distance(features, self.centres[labels]) / 2
        self.centres.copy_(moved_centres(self.centres, features, labels))
        return loss
