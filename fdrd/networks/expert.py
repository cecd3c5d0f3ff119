"""What every pretrained network offers: from its own crop of a face to named feature vectors."""

from typing import Any

import torch
from torch import Tensor, nn

from fdrd.alignment.crops import Crop

# `identity` recognises. `detail`, from an earlier layer, may join it. `embedding` is what the network's
# makers would match by, if that is not `identity`.
Features = dict[str, Tensor]


class Expert(nn.Module):
    crop: Crop
    mirror = True  # whether a mirror image's features are worth as much time again
    terms = ""
    origin = ""  # whose weights these are, in words that hold no local path
    sha256: str | None = None

    def forward(self, crops: Tensor) -> Features:
        """From uint8 (picture, size, size, RGB) to (picture, feature). The scaling is the expert's own."""
        raise NotImplementedError

    def views(self, crops: Tensor, mirror: bool = True) -> Features:
        """(picture, plain or mirrored, feature)."""
        mirror = mirror and self.mirror
        return by_view(self(with_mirror(crops, mirror)), mirror)

    def quantise(self) -> bool:
        """Change to layers that export as int8. Returns False if it has none that are known to bear it."""
        return False

    def describe(self) -> dict[str, Any]:
        return {"origin": self.origin, "sha256": self.sha256, "terms": self.terms, "crop": dict(self.crop)}


def with_mirror(crops: Tensor, mirror: bool) -> Tensor:
    return torch.cat([crops, crops.flip(2)]) if mirror else crops


def by_view(features: Features, mirror: bool) -> Features:
    """Of a batch that holds the pictures, then their mirror images."""
    return {
        name: torch.stack(x.float().chunk(2), 1) if mirror else x.float()[:, None]
        for name, x in features.items()
    }
