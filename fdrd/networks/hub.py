"""An image model from the Hugging Face Hub."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from fdrd.alignment.crops import Crop
from fdrd.core.errors import UserError
from fdrd.core.files import digest, sha256
from fdrd.core.weight_files import offline
from fdrd.networks.expert import Expert

MARGIN = 0.3  # these networks know hair, hats and collars too


class HubExpert(Expert):
    """Only settings and safetensors are fetched, so no code from the Hub runs."""

    mirror = False
    mean: Tensor
    deviation: Tensor

    def __init__(self, source: str) -> None:
        """`source` is owner/name, or owner/name@revision."""
        super().__init__()
        name, _, revision = source.partition("@")
        folder = offline(name.rpartition("/")[2]) or _download(name, revision or None)
        hashes = [sha256(file) for file in sorted(folder.glob("*.safetensors"))]
        if not hashes:
            raise UserError(f"{name} has no .safetensors file in {folder}. Name a model that has.")
        self.origin, self.sha256 = source, digest(hashes) if hashes[1:] else hashes[0]
        self.terms = self.terms or f"The terms on the model card of {name} apply."
        try:
            size, mean, deviation = self.build(folder)
        except (OSError, ValueError, KeyError, AttributeError, RuntimeError) as problem:
            raise UserError(f"{name} cannot be opened as an image model: {problem}") from None
        self.crop = Crop(size=size, margin=MARGIN)
        self.register_buffer("mean", 255 * torch.tensor(mean).view(-1, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor(deviation).view(-1, 1, 1))

    def build(self, folder: Path) -> tuple[int, Sequence[float], Sequence[float]]:
        """Make the network. Returns its input's size, and each channel's mean and deviation."""
        raise NotImplementedError

    def scaled(self, crops: Tensor) -> Tensor:
        return (crops.permute(0, 3, 1, 2).float() - self.mean) / self.deviation


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    wanted = ["config.json", "preprocessor_config.json", "model*.safetensors*"]
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except Exception as problem:  # those of the client and of its HTTP library share no narrower base
        raise UserError(
            f"could not download {name} from Hugging Face ({type(problem).__name__}). Check the name and the "
            f"network, or put its files in {name.rpartition('/')[2]} within a folder that FDRD_WEIGHTS names."
        ) from None
