"""A recogniser in InsightFace's convention: an ONNX graph from the five-point crop to features."""

from pathlib import Path
from typing import Self

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from fdrd.alignment.crops import Crop
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.onnx_session import open_session
from fdrd.core.weight_files import BUFFALO_SC, Weights
from fdrd.networks.backbone import Backbone
from fdrd.networks.onnx_layers import blocks_of_graph
from fdrd.networks.state import read_tensors


class _Rescale(nn.Module):
    """From our input to theirs. A graph that begins by subtracting does its own scaling."""

    def __init__(self, raw: bool) -> None:
        super().__init__()
        self.factor: float = 128 if raw else 128 / 127.5
        self.shift = 127.5 if raw else 0

    def forward(self, x: Tensor) -> Tensor:
        return x * self.factor + self.shift


class InsightFace(Backbone):
    """The feature layer reads every place of the map, so it ends the last block, with a map of 1 x 1."""

    terms = "InsightFace's pretrained models are for non-commercial research only."
    published = Weights(
        BUFFALO_SC, "w600k_mbf.onnx", "9cc6e4a75f0e2bf0b1aed94578f144d15175f357bdc05e815e5c4a02b319eb4f"
    )

    def __init__(self, file: Path) -> None:
        super().__init__()
        if file.suffix == ".safetensors":  # as `tensors` gave it
            self._graph = read_tensors(file).get("graph", torch.zeros(0)).numpy().tobytes()
        else:
            self._graph = file.read_bytes()
        self.sha256 = sha256(file)
        try:
            self._build()
        except Exception as problem:  # the errors of protobuf, ONNX Runtime and torch share no narrower base
            cause = problem if type(problem) is ValueError else "it cannot be read or run as one"
            raise UserError(
                f"{file} is not a recogniser like InsightFace's w600k_mbf.onnx: {cause}. Name another file."
            ) from None

    def _build(self) -> None:
        reference = open_session(self._graph)
        (given,), graph = reference.get_inputs(), onnx.load_from_string(self._graph).graph
        first, *rest = blocks_of_graph(graph)
        rescale = _Rescale(raw=any(node.op_type == "Sub" for node in graph.node[:4]))
        self.smallest_input = size = given.shape[-1] if isinstance(given.shape[-1], int) else 112
        self.crop = Crop(size=size, margin=0, template=True)

        picture = torch.linspace(0, 999, 3 * size**2).sin().view(1, 3, size, size)
        (expected,) = reference.run(None, {given.name: rescale(picture).numpy()})
        width = expected.shape[1]
        self.blocks = nn.Sequential(nn.Sequential(rescale, first), *rest)
        self.blocks[-1] = nn.Sequential(self.blocks[-1], nn.Unflatten(1, (width, 1, 1)))
        maps, sides = picture, []
        for block in self.blocks:
            maps = block(maps).detach()
            sides.append(maps.shape[-1])
        # The detail is from before the last halving of the map.
        self.detail_blocks = sum(side > min(sides[:-1]) for side in sides[:-1]) or len(sides)
        self.projection, self.norm = nn.Linear(width, width, bias=False), nn.Identity()
        nn.init.eye_(self.projection.requires_grad_(False).weight)
        if not np.linalg.norm(maps.flatten(1).numpy() - expected) <= 1e-3 * np.linalg.norm(expected):
            raise ValueError("one of its layers has settings that are not known here")

    @classmethod
    def blank(cls) -> None:
        return None

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls(file).eval()

    def tensors(self) -> dict[str, Tensor]:
        return {"graph": torch.frombuffer(bytearray(self._graph), dtype=torch.uint8)}


BACKBONE = InsightFace
