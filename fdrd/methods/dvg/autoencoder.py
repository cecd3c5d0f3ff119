"""The dual variational autoencoder. A pair is (6, size, size): two RGB pictures, from 0 to 1."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from fdrd.methods.dvg.params import GeneratorParams

WIDEST = 16  # times `width`


class InstanceNorm(nn.Module):
    eps = 1e-3

    def forward(self, x: Tensor) -> Tensor:
        if not x.is_cpu:
            return functional.instance_norm(x, eps=self.eps)
        # Of torch's norms on a CPU, only batch norm has a quick channels-last gradient.
        return torch.cat(
            [functional.batch_norm(one, None, None, training=True, eps=self.eps) for one in x.split(1)]
        )


class Doubling(nn.Conv2d):
    """Nearest-neighbour doubling, then a 3 x 3 convolution, in 4/9 of the multiplications."""

    def __init__(self, before: int, after: int) -> None:
        super().__init__(before, after, 3, padding=1, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        rows = functional.pad(self.weight.to(x.dtype).flip(2, 3), (1, 1, 1, 1))
        rows = rows[:, :, 1:] + rows[:, :, :-1]  # each input pixel meets two neighbouring taps
        return functional.conv_transpose2d(x, (rows[..., 1:] + rows[..., :-1]).transpose(0, 1), None, 2, 1)


class _Block(nn.Module):
    def __init__(self, before: int, after: int, doubles: bool = False) -> None:
        super().__init__()
        self.first = (
            Doubling(before, after) if doubles else nn.Conv2d(before, after, 3, padding=1, bias=False)
        )
        self.second = nn.Conv2d(after, after, 3, padding=1, bias=False)
        self.shortcut = nn.Sequential(
            nn.Conv2d(before, after, 1, bias=False) if before != after else nn.Identity(),
            nn.Upsample(scale_factor=2) if doubles else nn.Identity(),
        )
        self.activate = nn.Sequential(InstanceNorm(), nn.LeakyReLU(0.2, True))

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.activate(self.second(self.activate(self.first(x))) + self.shortcut(x))
        return y


def _widths(params: GeneratorParams, first: int) -> list[int]:
    """From full size down to 4 x 4."""
    return [params.width * min(first * 2**level, WIDEST) for level in range(params.size.bit_length() - 2)]


def _encoder(params: GeneratorParams) -> nn.Sequential:
    widths = _widths(params, 1)
    layers: list[nn.Module] = [nn.Conv2d(3, widths[0], 5, padding=2), nn.LeakyReLU(0.2, True)]
    for before, after in pairwise(widths):
        layers += [nn.AvgPool2d(2), _Block(before, after)]
    last = nn.Linear(16 * widths[-1], 2 * params.latent)
    nn.init.normal_(last.weight, std=0.1 / last.in_features**0.5)
    return nn.Sequential(*layers, nn.Flatten(), last)


class Decoder(nn.Module):
    def __init__(self, params: GeneratorParams) -> None:
        super().__init__()
        widths, self.latent = _widths(params, 2)[::-1], params.latent
        self.start = nn.Linear(2 * params.latent, 16 * widths[0])
        # Codes vary a fixed map. Without it the mean face hides in the codes' mean, which noise lacks.
        nn.init.normal_(self.start.bias, std=1)
        layers: list[nn.Module] = [_Block(widths[0], widths[0])]
        layers += [_Block(before, after, doubles=True) for before, after in pairwise(widths)]
        self.layers = nn.Sequential(*layers, nn.Conv2d(widths[-1], 6, 5, padding=2))

    def forward(self, codes: Tensor) -> Tensor:
        """From the two modalities' codes, side by side."""
        maps = self.start(codes).relu().view(len(codes), 4, 4, -1).permute(0, 3, 1, 2)
        pairs: Tensor = self.layers(maps).float().sigmoid()
        return pairs

    def from_noise(self, noise: Tensor) -> Tensor:
        """One code serves both halves. That is what makes a new pair one person."""
        return self.forward(noise.repeat(1, 2))


class DualAutoencoder(nn.Module):
    def __init__(self, params: GeneratorParams) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(_encoder(params) for _ in range(2))
        self.decoder = Decoder(params)

    def encode(self, pairs: Tensor) -> tuple[Tensor, Tensor]:
        """Means and log variances, each (pair, modality, latent)."""
        halves = (half.contiguous(memory_format=torch.channels_last) for half in pairs.chunk(2, 1))
        both = torch.stack(
            [encoder(2 * half - 1) for encoder, half in zip(self.encoders, halves, strict=True)], 1
        )
        mean, log_variance = both.float().chunk(2, 2)
        return mean, log_variance.clamp(-20, 10)


def discriminator(width: int) -> nn.Sequential:
    """A logit for each patch of a pair."""
    layers: list[nn.Module] = []
    for before, after in pairwise([6, 2 * width, 4 * width, 8 * width]):
        layers += [nn.Conv2d(before, after, 4, 2, 1), nn.LeakyReLU(0.2, True)]
    return nn.Sequential(*layers, nn.Conv2d(8 * width, 1, 1), nn.Flatten(0), nn.Unflatten(0, (-1, 1)))


def as_backbone_input(pictures: Tensor, size: int) -> Tensor:
    """From (picture, 3, any, any) between 0 and 1."""
    resized = functional.interpolate((255 * pictures - 127.5) / 128, (size, size), mode="bilinear")
    return resized.contiguous(memory_format=torch.channels_last)
