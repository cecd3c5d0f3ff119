"""The paper's modules. Maps are (sample, channel, height, width); a modality is 0 or 1."""

import torch
from torch import Tensor, nn

from fdrd.methods.fdrd.params import ModelParams
from fdrd.model.network import Network, Reduction

QUIET = 0.05  # the scale at which a branch starts when it is added to a closed-form path


class Decomposition(Reduction):
    """IFD, Eq. 4: an identity map, and a modality map that is the rest of the reduced map."""

    def __init__(self, shape: torch.Size, params: ModelParams) -> None:
        super().__init__(shape, params)
        self.separator = None
        if params.structure != "none" and not params.split:
            last_norm = nn.GroupNorm(1, params.width)
            self.separator = nn.Sequential(  # S
                nn.Conv2d(params.width, params.hidden, 3, padding=1),
                nn.GroupNorm(1, params.hidden),
                nn.PReLU(params.hidden),
                nn.Conv2d(params.hidden, params.width, 3, padding=1),
                last_norm,
                nn.PReLU(params.width),
            )
            nn.init.constant_(last_norm.weight, QUIET if self.shortcut else 1)
            if not self.shortcut:
                # Adam's first steps would scramble small weights. The norms that follow undo their scale.
                _start_as_identity(self.separator, gain=3 * params.width**0.5)
            self.spatial = nn.Parameter(torch.ones(2, 1, *shape[1:]))  # w_c and w_v

    def identity(self, reduced: Tensor, modality: Tensor, offsets: Tensor) -> Tensor:
        identity = super().identity(reduced, modality, offsets)
        if self.separator is None:
            return identity
        separated: Tensor = self.separator(identity)
        return self.spatial[modality] * (identity + separated if self.shortcut else separated)

    def split(self, reduced: Tensor, modality: Tensor, offsets: Tensor) -> tuple[Tensor, Tensor]:
        reduced = reduced.float()
        identity = self.identity(reduced, modality, offsets)
        return identity, reduced - identity


@torch.no_grad()
def _start_as_identity(layers: nn.Sequential, gain: float = 1) -> None:
    """As far as their widths allow. Random ones would scramble the pretrained features."""
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            nn.init.dirac_(layer.weight).mul_(gain)
            layer.bias.zero_()  # type: ignore[union-attr]
        elif isinstance(layer, nn.PReLU):
            layer.weight.fill_(1)


class DecomposingNetwork(Network):
    Settings = ModelParams
    head_type = Decomposition
    head: Decomposition


class ModalityCvae(nn.Module):
    """Eqs. 7 and 8 with L = 1: a new modality feature, drawn from the posterior of a real one."""

    def __init__(self, size: int, latent: int) -> None:
        super().__init__()
        # Adam moves every weight alike. Over thousands of unscaled inputs, one step overflows the variance.
        self.scale = size**-0.5
        self.mean = nn.Linear(size + 2, latent)
        self.log_variance = nn.Linear(size + 2, latent)
        self.decoder = nn.Linear(latent + 2, size)

    @torch.no_grad()
    def start_from(self, features: Tensor, modality: Tensor, means: Tensor) -> None:
        """As probabilistic PCA of `features` about each modality's mean, which is a linear CVAE's optimum."""
        _, singular, directions = torch.linalg.svd(features - means[modality], full_matrices=False)
        variances = singular.square() / len(features)
        kept = min(self.mean.out_features, len(variances) - 1)
        noise = variances[kept:].sum() / (features.shape[1] - kept) + 1e-6
        signal = (variances[:kept] - noise).clamp(min=0)
        loadings = directions[:kept] * signal.sqrt()[:, None]
        encoding = loadings / (signal + noise)[:, None]
        for parameter in self.parameters():
            parameter.zero_()
        self.mean.weight[:kept] = torch.cat([encoding, -encoding @ means.T], 1) / self.scale
        self.log_variance.bias[:kept] = (noise / (signal + noise)).log()
        self.decoder.weight[:, :kept], self.decoder.weight[:, -2:] = loadings.T, means.T

    def forward(self, maps: Tensor, modality: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        label = torch.stack([1 - modality, modality], 1).to(maps.dtype)
        given = self.scale * torch.cat([maps.flatten(1), label], 1)
        mean, log_variance = self.mean(given).float(), self.log_variance(given).float()
        code = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        return self.decoder(torch.cat([code, label], 1)).view(maps.shape).float(), mean, log_variance


class Fusion(nn.Module):
    """S' of Eq. 11: from identity + lambda x modality back to a map like the backbone's."""

    def __init__(self, channels: int, params: ModelParams) -> None:
        super().__init__()
        self.shortcut = params.closed_form_start
        self.mix = nn.Sequential(
            nn.ConvTranspose2d(params.width, params.hidden, 3, padding=1),
            nn.PReLU(params.hidden),
            nn.ConvTranspose2d(params.hidden, params.hidden, 3, padding=1),
            nn.PReLU(params.hidden),
            nn.Conv2d(params.hidden, params.width, 1),
        )
        self.expand = nn.Conv2d(params.width, channels, 1)
        if not self.shortcut:
            _start_as_identity(self.mix)

    def forward(self, joined: Tensor) -> Tensor:
        mixed = self.mix(joined)
        restored: Tensor = self.expand(joined + QUIET * mixed if self.shortcut else mixed)
        return restored
