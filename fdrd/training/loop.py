"""The one training loop: optimiser, precision, checkpoints and workers, for every method."""

import io
import math
import time
from collections import defaultdict
from collections.abc import Callable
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

Schedule = Literal["cosine", "steps"]
STRETCHES = 10  # of an epoch, over each of which a loss curve has one point
CHECK_EVERY = 50  # steps between looks at the losses, since a look makes a GPU wait


class Objective(nn.Module):
    """What a method minimises. It never steps an optimiser, moves data, logs or saves."""

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """Named terms, already weighted. The loop minimises their sum."""
        raise NotImplementedError

    def rate_factor(self, name: str, parameter: Tensor) -> float:
        """What the learning rate is multiplied by for one parameter."""
        return 1.0


@dataclass(frozen=True)
class Plan:
    name: str  # with the seed, the source of all randomness
    seed: int
    epochs: int
    steps: int  # in an epoch
    lr: float
    schedule: Schedule
    shards: int = 1  # parts of a batch; if several, the workers share them out

    @classmethod
    def of_steps(cls, name: str, seed: int, steps: int, lr: float) -> "Plan":
        """For data so small that a pass over it is no useful epoch. An epoch is then up to 250 steps."""
        epochs = math.ceil(steps / 250)
        return cls(name, seed, epochs, math.ceil(steps / epochs), lr, "cosine")

    def checkpoint(self, folder: Path) -> Path:
        return folder / f"{self.name.replace(' ', '-')}.checkpoint"

    def rate(self, step: int) -> float:
        if self.schedule == "steps":  # nine equal cuts, one every 10 epochs, down to a hundredth
            return float(self.lr * 0.01 ** (min(step // self.steps // 10, 9) / 9))
        total = self.epochs * self.steps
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
        self.pictures = 0
        self._history: list[list[float]] = []  # (stretch of an epoch, term)

    def step(self, step: int) -> Tensor:
        """One update. Returns the values of `self.terms`, still on the device."""
        plan, shared = self.plan, self.plan.shards > 1
        self.optimiser.zero_grad()
        parts = []
        for shard in workers.my_share(range(plan.shards)) if shared else [0]:
            torch.manual_seed(seed_of(plan.seed, plan.name, step, shard))
            batch = self.batch(step, shard)
            with self.device.autocast():
                losses = self.objective.losses(batch)
            values = torch.stack([loss.float() for loss in losses.values()]) / plan.shards
            values.sum().backward()
            parts.append(values.detach())
        self.terms = list(losses)
        self.pictures += len(batch.samples) * plan.shards
        total = torch.stack(parts).sum(0)
        if shared:
            workers.add_up([total, *(p.grad for p in self.objective.parameters() if p.grad is not None)])
        for group in self.optimiser.param_groups:
            group["lr"] = plan.rate(step) * group["factor"]
        self.optimiser.step()
        return total

    def fit(self, checkpoint: Path, log: Callable[[dict[str, float], int], None]) -> None:
        """Train from where `checkpoint` left off, and renew it after every epoch."""
        plan, first = self.plan, 0
        if checkpoint.exists():
            saved = torch.load(checkpoint, "cpu", weights_only=True)
            self.objective.load_state_dict(saved["objective"])
            self.optimiser.load_state_dict(saved["optimiser"])
            first, self.terms, self._history = saved["epochs"], saved["terms"], saved["history"]
        self.objective.train()
        with progress(plan.name, plan.epochs * plan.steps, "steps", first * plan.steps) as bar:
            for epoch in range(first + 1, plan.epochs + 1):
                began, self.pictures, history = time.perf_counter(), 0, []
                for step in range((epoch - 1) * plan.steps, epoch * plan.steps):
                    history.append(self.step(step))
                    bar.update()
                    if len(history) % CHECK_EVERY == 0 or len(history) == plan.steps:
                        self._check(torch.stack(history[-CHECK_EVERY:]), epoch)
                self._history += [part.mean(0).tolist() for part in torch.stack(history).chunk(STRETCHES)]
                means = torch.stack(history).mean(0).tolist()
                figures = {f"loss/{term}": mean for term, mean in zip(self.terms, means, strict=True)}
                figures["loss/total"] = sum(means)
                figures["pictures_per_second"] = self.pictures / (time.perf_counter() - began)
                if plan.shards == 1 or RANK == 0:
                    log(figures, epoch)
                    self._save(checkpoint, epoch)
        self.objective.eval()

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
        buffer = io.BytesIO()  # torch would turn a full disk into an error that names no cause
        torch.save(state | {"epochs": epochs, "terms": self.terms, "history": self._history}, buffer)
        write_bytes(checkpoint, buffer.getvalue())
