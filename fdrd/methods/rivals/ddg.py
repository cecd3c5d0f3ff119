"""DDG: a picture must be restorable from its own variation and the identity of another of that person."""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional

from fdrd.losses.distributions import binary_loss, held
from fdrd.training.rival import Rival, RivalSettings
from fdrd.training.tuning import ForwardPass, Terms

SIDE = 32  # of a painted picture
PAINTER_ALONE = 0.5  # the share of the training before the painter is put to use


def _halving(before: int, after: int) -> list[nn.Module]:
    return [nn.Conv2d(before, after, 4, 2, 1), nn.LeakyReLU(0.2)]


class Painter(nn.Module):
    """Encodes a grey picture's variation, and decodes it with identity features as AdaIN's styles."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.variation = nn.Sequential(*_halving(1, 16), *_halving(16, 32), nn.Conv2d(32, 4, 1))
        self.layers = nn.ModuleList(nn.Conv2d(before, 32, 3, padding=1) for before in (4, 32))
        self.styles, self.colour = nn.Linear(width, 4 * 32), nn.Conv2d(32, 3, 3, padding=1)

    def forward(self, pictures: Tensor, identity: Tensor) -> Tensor:
        maps = self.variation(pictures.mean(1, keepdim=True))
        styles = self.styles(identity).view(-1, 2, 2, 32, 1, 1).unbind(1)
        for layer, style in zip(self.layers, styles, strict=True):
            maps = functional.instance_norm(layer(maps)) * (1 + style[:, 0]) + style[:, 1]
            maps = functional.interpolate(maps.relu(), scale_factor=2)
        painted: Tensor = self.colour(maps).float().tanh()
        return painted


class Ddg(Rival):
    class Settings(RivalSettings):
        margin: NonNegativeFloat
        dual_rate: NonNegativeFloat

    settings: Settings
    needs_pixels = True
    multiplier: Tensor  # the constraint's weight, which rises while the constraint is broken

    def build(self) -> None:
        self.painter = Painter(self.width)
        self.discriminator = nn.Sequential(*_halving(3, 16), *_halving(16, 32), nn.Conv2d(32, 1, 3))
        self.register_buffer("multiplier", torch.tensor(0.5))
        kinds = (2 * self.labels + self.modalities).cpu()
        self._order = kinds.argsort(stable=True)
        self._firsts, self._ends = (
            torch.searchsorted(kinds[self._order], kinds, right=x) for x in (False, True)
        )

    def arranged(self, samples: Tensor) -> Tensor:
        """Every second sample gives way to a picture of the same person and modality as the one before."""
        halves = samples.view(2, -1).clone()
        anchors = halves[:, :-1:2]
        chosen = (torch.rand(anchors.shape) * (self._ends - self._firsts)[anchors]).long()
        halves[:, 1::2] = self._order[self._firsts[anchors] + chosen]
        return halves.flatten()

    def terms(self, seen: ForwardPass) -> Terms:
        assert seen.batch.pixels is not None
        pixels, count = seen.batch.pixels, len(seen.labels)
        small = functional.adaptive_avg_pool2d(pixels, SIDE).float()
        places = torch.arange(count, device=pixels.device).view(2, -1)
        partners = (places[0] ^ 1).clamp(max=count // 2 - 1).add(places[:, :1]).flatten()
        # The variation comes from the other modality.
        swapped = self.painter(small.roll(count // 2, 0), seen.identity.detach())
        terms = {
            "identity": self.classify(seen.identity, seen.labels, seen.modality),
            "painting": functional.l1_loss(self.painter(small, seen.identity.detach()), small)
            + 0.1 * binary_loss(held(self.discriminator, swapped).view(-1, 1), 1),
            "discriminator": binary_loss(self.discriminator(small).view(-1, 1), 1)
            + binary_loss(self.discriminator(swapped.detach()).view(-1, 1), 0),
            "constraint": small.new_zeros(()),
            "swapped_identity": small.new_zeros(()),
        }
        if seen.batch.progress >= PAINTER_ALONE:
            excess = (held(self.painter, small, seen.identity[partners]) - small).abs().mean(
                (1, 2, 3)
            ) - self.settings.margin
            terms["constraint"] = self.multiplier * excess.relu().mean()
            self.multiplier = (self.multiplier + self.settings.dual_rate * excess.detach().mean()).clamp(0, 1)
            large = functional.interpolate(swapped.detach()[::2], pixels.shape[2:], mode="bilinear")
            features = self.identity_of(large.to(pixels.dtype), 1 - seen.modality[::2], seen.offsets)
            terms["swapped_identity"] = 0.5 * self.classify(features, seen.labels[::2], seen.modality[::2])
        return terms


METHOD = Ddg
