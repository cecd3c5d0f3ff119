"""The `pretrain` params."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fdrd.core.params import Params, UserPath
from fdrd.training.augment import AugmentParams


class PretrainParams(Params):
    section = "pretrain"

    backbone: str
    mode: Literal["load", "train", "demo"]
    weights: UserPath
    source: UserPath
    pairs: UserPath
    epochs: int = Field(ge=1)
    lr: float = Field(gt=0)
    batch: int = Field(ge=4)
    shards: int = Field(ge=1)
    seed: int = Field(ge=0)
    augment: AugmentParams

    def conflicts(self) -> Iterator[str]:
        if self.mode != "load" and self.weights:
            yield f"`weights` names a file, which mode {self.mode} would ignore, so set `mode` to load"
        if self.mode != "train" and (self.source or self.pairs):
            yield f"mode {self.mode} would ignore `source` and `pairs`, so set `mode` to train"
        if self.mode == "train" and not self.source:
            yield "mode train needs `source`: a folder of identity folders, or one with a train.rec"
        if self.batch % self.shards or self.batch < 2 * self.shards:
            yield "`batch` must divide into `shards` equal parts of two or more pictures"
