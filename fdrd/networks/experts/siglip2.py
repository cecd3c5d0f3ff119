"""Google's SigLIP 2, base. It learnt from captioned pictures of every kind, drawings among them."""

from collections.abc import Sequence
from pathlib import Path

import transformers
from torch import Tensor, nn
from torch.nn import functional

from fdrd.networks.expert import Features
from fdrd.networks.hub import HubExpert
from fdrd.networks.int8 import Int8Linear

SOURCE = "google/siglip2-base-patch16-224@75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIDE, FACE = 14, slice(3, 11)  # in patches: the crop, and the part of it that the face fills


class Siglip2(HubExpert):
    terms = "SigLIP 2 is Google's, under the Apache License 2.0."

    def __init__(self) -> None:
        super().__init__(SOURCE)

    def build(self, folder: Path) -> tuple[int, Sequence[float], Sequence[float]]:
        transformers.logging.set_verbosity_error()  # or it lists each tensor of the text tower as unused
        self.network = transformers.SiglipVisionModel.from_pretrained(folder)
        return 224, [0.5] * 3, [0.5] * 3

    def forward(self, crops: Tensor) -> Features:
        """The detail is the face's mean token in the last layer but one."""
        output = self.network(pixel_values=self.scaled(crops), output_hidden_states=True)
        # Without the norm, a few huge tokens would outweigh the rest.
        tokens = functional.layer_norm(output.hidden_states[-2].float(), [self.network.config.hidden_size])
        face = tokens.unflatten(1, (SIDE, SIDE))[:, FACE, FACE]
        return {"identity": output.pooler_output, "detail": face.mean((1, 2))}

    def quantise(self) -> bool:
        """A few huge tokens arise at `fc2`, where one scale would round all others to nothing."""
        for name, layer in list(self.network.encoder.named_modules()):
            if isinstance(layer, nn.Linear):
                self.network.encoder.set_submodule(name, Int8Linear(layer, by_token=name.endswith("fc2")))
        return True


EXPERT = Siglip2
