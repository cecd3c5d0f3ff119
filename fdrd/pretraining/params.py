"""The `pretrain` params."""

from typing import Literal, Self

from pydantic import Field, model_validator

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

    @model_validator(mode="after")
    def _fits_the_mode(self) -> Self:
        if self.mode != "load" and self.weights:
            raise ValueError(
                f"`weights` names a file, which mode {self.mode} would ignore; set `mode` to load"
            )
        if self.mode != "train" and (self.source or self.pairs):
            raise ValueError(f"mode {self.mode} would ignore `source` and `pairs`; set `mode` to train")
        if self.mode == "train" and not self.source:
            raise ValueError(
                "mode train needs `source`: a folder of identity folders, or one with a train.rec"
            )
        if self.mode == "load" and not self.weights and self.backbone != "inception_resnet_v1":
            raise ValueError(f"no weights are published for {self.backbone}; name a file in `weights`")
        if self.batch % self.shards or self.batch < 2 * self.shards:
            raise ValueError("`batch` must divide into `shards` equal parts of two or more pictures")
        return self
