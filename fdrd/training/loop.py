"""The one training loop: optimiser, precision, checkpoints and workers, for every method."""

import io
import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from torch import Tensor, nn

from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.core.progress import progress
from fdrd.core.stage import RANK
from fdrd.training import workers
from fdrd.training.batches import Batch, seed_of
from fdrd.training.device import Device
from fdrd.training.replay import Replay

Schedule = Literal["cosine", "steps"]
Figures = dict[str, float]
Log = Callable[[Figures, int], None]
STRETCHES = 10  # of an epoch, over each of which a loss curve has one point
CHECK_EVERY = 50  # steps between looks at the losses, since a look makes a GPU wait
GPU_CHECKPOINT_SECONDS = 30  # a GPU can finish an epoch sooner than a disk can take its checkpoint


class Objective(nn.Module):
    """What a method minimises. It never steps an optimiser, moves data, logs or saves."""

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms, already weighted. The loop minimises their sum."""
        raise NotImplementedError

    def rate_factor(self, name: str, parameter: Tensor) -> float:
        """What the learning rate is multiplied by for one parameter."""
        return 1.0

    def rank1(self) -> Figures:
        """By direction, as the weights are now. For the learning curve."""
        return {}

    def kind_of_step(self, batch: Batch) -> Hashable:
        """A GPU records one step of each kind and replays it, without running `losses` again.

        Within a kind, `losses` must therefore not turn on `batch.progress` or on a tensor's value, and must
        change its buffers in place. None runs every step afresh.
        """
        return None


@dataclass(frozen=True)
class Plan:
    name: str  # with the seed, the source of all randomness
    seed: int
    epochs: int
    steps: int  # in an epoch
    lr: float
    schedule: Schedule
    shards: int = 1  # parts of a batch; if several, the workers share them out
    score_every: int = 0  # epochs between the points of a learning curve, which has both ends too. 0 is none

    @classmethod
    def of_steps(cls, name: str, seed: int, steps: int, lr: float) -> Plan:
        """For data so small that a pass over it is no useful epoch. An epoch is then up to 250 steps."""
        epochs = math.ceil(steps / 250)
        return cls(name, seed, epochs, math.ceil(steps / epochs), lr, "cosine")

    def checkpoint(self, folder: Path) -> Path:
        return folder / f"{self.name.replace(' ', '-')}.checkpoint"

    def rate(self, step: int) -> float:
        total = self.epochs * self.steps
        if (
            self.schedule == "steps"
        ):  # nine equal cuts, one after each tenth of the steps, down to a hundredth
            return float(self.lr * 0.01 ** (10 * step // total / 9))
        return self.lr * min((step + 1) / (0.1 * total), (1 + math.cos(math.pi * step / total)) / 2)


class Trainer:
    def __init__(
        self, objective: Objective, batch: Callable[[int, int], Batch], plan: Plan, device: Device
    ) -> None:
        """`batch` takes a step and a shard, and may draw on torch's random numbers."""
        self.objective, self.batch, self.plan, self.device = objective, batch, plan, device
        objective.to(device.place).to(memory_format=torch.channels_last)
        groups = defaultdict(list)
        for name, parameter in objective.named_parameters():
            if parameter.requires_grad:  # factors are rounded, as each group costs a kernel launch
                groups[round(2 * math.log2(objective.rate_factor(name, parameter)))].append(parameter)
        self.optimiser = torch.optim.Adam(
            [{"params": group, "factor": 2 ** (key / 2)} for key, group in groups.items()], fused=True
        )
        self.terms: list[str] = []
        self.scores: dict[int, Figures] = {}  # by epoch
        self._history: list[list[float]] = []  # (stretch of an epoch, term)
        self._pictures = 0  # in a step
        self._replay = Replay(self._fresh_gradients)

    def step(self, step: int) -> Tensor:
        """One update. Returns the values of `self.terms`, still on the device."""
        plan = self.plan
        if plan.shards > 1:
            self.optimiser.zero_grad()
            shards = workers.my_share(range(plan.shards))
            values = torch.stack([self._add_gradients(self._drawn(step, x)) for x in shards]).sum(0)
            workers.add_up([values, *(p.grad for p in self.objective.parameters() if p.grad is not None)])
        else:
            batch = self._drawn(step, 0)
            values = self._replay(batch, self.objective.kind_of_step(batch) if self.device.is_cuda else None)
        for group in self.optimiser.param_groups:
            group["lr"] = plan.rate(step) * group["factor"]
        self.optimiser.step()
        return values

    def _drawn(self, step: int, shard: int) -> Batch:
        torch.manual_seed(seed_of(self.plan.seed, self.plan.name, step, shard))
        batch = self.batch(step, shard)
        self._pictures = len(batch.samples) * self.plan.shards
        return batch

    def _fresh_gradients(self, batch: Batch) -> Tensor:
        self.optimiser.zero_grad()
        return self._add_gradients(batch)

    def _add_gradients(self, batch: Batch) -> Tensor:
        with self.device.autocast():
            losses = self.objective.losses(batch)
        self.terms = list(losses)
        values = torch.stack([loss.float() for loss in losses.values()]) / self.plan.shards
        values.sum().backward()
        return values.detach()

    def fit(self, checkpoint: Path, log: Log) -> None:
        """Train from where `checkpoint` left off, and renew it between epochs."""
        plan, first = self.plan, self._resume(checkpoint)
        unsaved = {} if first else {0: self._scored(0)}
        saved_at, pause = time.monotonic(), GPU_CHECKPOINT_SECONDS if self.device.is_cuda else 0
        with progress(plan.name, plan.epochs * plan.steps, "steps", first * plan.steps) as bar:
            for epoch in range(first + 1, plan.epochs + 1):
                unsaved[epoch] = self._epoch(epoch, bar.update) | self._scored(epoch)
                due = time.monotonic() - saved_at >= pause
                if (due or epoch == plan.epochs) and (plan.shards == 1 or RANK == 0):
                    for number in filter(unsaved.get, unsaved):  # only now, so that none is logged twice
                        log(unsaved[number], number)
                    if due:
                        self._save(checkpoint, epoch)
                    unsaved, saved_at = {}, time.monotonic()
        self.objective.eval()

    def _epoch(self, epoch: int, stepped: Callable[[], object]) -> Figures:
        plan, began, history = self.plan, time.perf_counter(), []
        self.objective.train()
        for step in range((epoch - 1) * plan.steps, epoch * plan.steps):
            history.append(self.step(step))
            stepped()
            if len(history) % CHECK_EVERY == 0 or len(history) == plan.steps:
                self._check(torch.stack(history[-CHECK_EVERY:]), epoch)
        self._history += [part.mean(0).tolist() for part in torch.stack(history).chunk(STRETCHES)]
        means = torch.stack(history).mean(0).tolist()
        figures = {f"loss/{term}": mean for term, mean in zip(self.terms, means, strict=True)}
        rate = self._pictures * plan.steps / (time.perf_counter() - began)
        return figures | {"loss/total": sum(means), "pictures_per_second": rate}

    def _scored(self, epoch: int) -> Figures:
        every = self.plan.score_every
        if not every or (epoch % every and epoch != self.plan.epochs):
            return {}
        self.objective.eval()
        self.scores[epoch] = self.objective.rank1()
        return {f"rank1/{direction}": value for direction, value in self.scores[epoch].items()}

    def _resume(self, checkpoint: Path) -> int:
        """Returns the epochs that are done."""
        if not checkpoint.exists():
            return 0
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        self.objective.load_state_dict(saved["objective"])
        self.optimiser.load_state_dict(saved["optimiser"])
        self.terms, self._history, self.scores = saved["terms"], saved["history"], saved["scores"]
        return int(saved["epochs"])

    def curves(self) -> dict[str, list[float]]:
        """Each term's course through the training."""
        return {term: [round(row[n], 5) for row in self._history] for n, term in enumerate(self.terms)}

    def _check(self, history: Tensor, epoch: int) -> None:
        """One bad step spoils every term after it, so the first bad step is the one that tells."""
        broken = ~history.isfinite().cpu()
        if broken.any():
            first = broken[broken.any(1)][0].tolist()
            terms = ", ".join(term for term, bad in zip(self.terms, first, strict=True) if bad)
            raise UserError(
                f"{self.plan.name}, epoch {epoch}: the loss became NaN or infinite in the term {terms}. "
                "Lower the learning rate or that term's weight."
            )

    def _save(self, checkpoint: Path, epochs: int) -> None:
        state = {"objective": self.objective.state_dict(), "optimiser": self.optimiser.state_dict()}
        course = {"epochs": epochs, "terms": self.terms, "history": self._history, "scores": self.scores}
        buffer = io.BytesIO()  # torch would turn a full disk into an error that names no cause
        torch.save(state | course, buffer)
        write_bytes(checkpoint, buffer.getvalue())
