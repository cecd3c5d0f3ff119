"""CIRL: features should outlast a change of Fourier amplitude, be independent, and each suffice."""

import math

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import held, perceptron
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms

WARM_UP = 0.1  # the share of the training with no mask, over which the factorisation term rises
TEMPERATURE = 0.5


def mixed_amplitudes(pictures: Tensor) -> Tensor:
    """Each picture keeps its phase, and its amplitude moves a random way towards another's."""
    spectrum = torch.fft.rfft2(pictures.float().contiguous())
    amplitude = (spectrum.real.square() + spectrum.imag.square()).sqrt() + 1e-9
    others = torch.randperm(len(pictures), device=pictures.device)
    mixed = amplitude.lerp(amplitude[others], torch.rand(len(pictures), 1, 1, 1, device=pictures.device))
    changed: Tensor = torch.fft.irfft2(spectrum * (mixed / amplitude), pictures.shape[2:])
    return changed.clamp(-1, 1).to(pictures.dtype, memory_format=torch.channels_last)


def factorisation(first: Tensor, second: Tensor) -> Tensor:
    """How far the two views' cross-correlation is from the identity matrix."""
    first, second = ((x - x.mean(0)) / (x.std(0, correction=0) + 1e-6) for x in (first, second))
    correlation, width = (first.T @ second).float() / len(first), first.shape[1]
    diagonal = correlation.diagonal()
    across = (correlation.square().sum() - diagonal.square().sum()) / (width * (width - 1))
    return (diagonal - 1).square().mean() + 0.005 * across


class Cirl(Rival):
    class Settings(RivalSettings):
        factorisation: NonNegativeFloat
        kept: float = Field(gt=0, lt=1)

    settings: Settings
    needs_pixels = True

    def build(self) -> None:
        self.masker = perceptron(self.width, self.width, self.width)
        self.classifier_of_rest = nn.Linear(self.width, self.classifier.out_features)
        self.classifier_of_rest.load_state_dict(self.classifier.state_dict())

    def terms(self, seen: ForwardPass) -> Terms:
        assert seen.batch.pixels is not None
        changed = self.identity_of(mixed_amplitudes(seen.batch.pixels), seen.modality, seen.offsets)
        features, ramp = torch.stack([seen.identity, changed]), min(seen.batch.progress / WARM_UP, 1)
        mask = self._mask(features.detach())
        kept, rest = (mask.detach(), 1 - mask.detach()) if ramp == 1 else (1, 1)

        def cross_entropy(logits: Tensor) -> Tensor:
            return (self.cross_entropy(logits[0], seen) + self.cross_entropy(logits[1], seen)) / 2

        superior = cross_entropy(held(self.classifier, features.detach() * mask))
        inferior = cross_entropy(held(self.classifier_of_rest, features.detach() * (1 - mask)))
        return {
            "identity": (
                cross_entropy(self.classifier(features * kept))
                + cross_entropy(self.classifier_of_rest(features * rest))
            )
            / 2,
            "factorisation": self.settings.factorisation
            * math.exp(-5 * (1 - ramp) ** 2)
            * factorisation(seen.identity, changed),
            "masker": (superior - inferior) / 2,
        }

    def _mask(self, features: Tensor) -> Tensor:
        """A relaxed draw of the top features under Gumbel noise, in one pass."""
        scores = functional.layer_norm(self.masker(features).float(), [self.width])
        scores = scores - torch.empty_like(scores).exponential_().clamp(min=1e-9).log()
        bar = scores.detach().quantile(1 - self.settings.kept, dim=-1, keepdim=True)
        return ((scores - bar) / TEMPERATURE).sigmoid()


METHOD = Cirl
