"""The generator's params. params.yaml says what each one means."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field, NonNegativeFloat

from fdrd.core.params import Params


class GeneratorWeights(Params):
    reconstruction: NonNegativeFloat
    kl: NonNegativeFloat
    alignment: NonNegativeFloat
    identity_pair: NonNegativeFloat
    identity_reconstruction: NonNegativeFloat
    diversity: NonNegativeFloat
    adversarial: NonNegativeFloat


class GeneratorParams(Params):
    section = "dvg_generator"

    size: Literal[16, 32, 64, 128, 256]
    width: int = Field(ge=4, le=128)
    latent: int = Field(ge=1, le=1024)
    pairs_a_person: int = Field(default=0, ge=0)
    steps: int = Field(ge=1)
    lr: float = Field(gt=0)
    batch: int = Field(ge=2, le=1024)
    judged: int = Field(ge=2)
    warm_up: float = Field(default=0, ge=0, lt=1)
    weights: GeneratorWeights

    def conflicts(self) -> Iterator[str]:
        if self.judged > self.batch:
            yield "`judged` must not exceed `batch`"
        if not any(self.weights.model_dump().values()):
            yield "every weight is 0"
