"""FDRD's params. params.yaml says what each one means."""

from typing import Literal

from pydantic import Field, NonNegativeFloat

from fdrd.core.params import Params
from fdrd.model.network import NetworkParams


class ModelParams(NetworkParams):
    structure: Literal["none", "dr", "drd"]
    split: int = Field(default=0, ge=0)
    cvae: bool
    two_stage: bool = True
    hidden: int = Field(ge=8, le=4096)
    latent: int = Field(ge=1, le=4096)


class LossWeights(Params):
    identity: NonNegativeFloat
    centre: NonNegativeFloat
    modality: NonNegativeFloat
    cvae_error: NonNegativeFloat
    cvae_kl: NonNegativeFloat
    restoration: NonNegativeFloat
    consistency_distance: NonNegativeFloat
    consistency_identity: NonNegativeFloat
    consistency_modality: NonNegativeFloat
    distillation: NonNegativeFloat
    adversary: NonNegativeFloat
    triplet: NonNegativeFloat


class LossParams(Params):
    section = "loss"

    classifier: Literal["cosine", "linear"]
    scale: float = Field(gt=0)
    margin: float = Field(ge=0, lt=1)
    within_modality: bool
    centre_reduction: Literal["mean", "sum"]
    element_means: bool = False
    detach_modality: bool = False
    weights: LossWeights


class PhaseParams(Params):
    epochs: int = Field(ge=0)
    lr: float = Field(gt=0)
    mix: float = Field(alias="lambda", ge=0)
