"""`python -m benchmarks.experts`: each default expert's cost in a bundle, on one core of ONNX Runtime.

The backbone's weights are random. The others are fetched, or found in FDRD_WEIGHTS.
"""

import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from benchmarks.measure import median_seconds
from fdrd.core.files import write_json
from fdrd.core.machine import describe_cpu
from fdrd.core.onnx_session import open_session
from fdrd.model.adapter import BACKBONE
from fdrd.model.model import export_onnx
from fdrd.networks.backbones.inception_resnet_v1 import InceptionResnet
from fdrd.networks.expert import Expert, Features
from fdrd.networks.joined import new_expert
from fdrd.project.presets import RECIPE, overlay


class _WithMirror(Expert):
    def __init__(self, expert: Expert) -> None:
        super().__init__()
        self.expert = expert

    def forward(self, crops: Tensor) -> Features:
        return {"identity": self.expert.views(crops)["identity"]}


def cost(expert: Expert, size: int) -> dict[str, int]:
    crops = np.random.default_rng(0).integers(256, size=(2, size, size, 3), dtype=np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        export_onnx(
            _WithMirror(expert),
            {"crops": torch.from_numpy(crops)},
            ["features"],
            file := Path(folder, "graph"),
        )
        graph, megabytes = open_session(file), file.stat().st_size / 1e6
    seconds = median_seconds(lambda: graph.run(None, {"crops": crops[:1]}), 1, 15)
    return {"ms_a_face": round(1000 * seconds), "megabytes": round(megabytes)}


if __name__ == "__main__":
    recipe = overlay(RECIPE)
    costs = {BACKBONE: cost(InceptionResnet().eval(), recipe["align.size"])}
    for name in recipe["experts.joined"]:
        expert = new_expert(name)
        costs[name] = cost(expert, expert.crop.size)
    write_json(Path("metrics/experts.json"), {"hardware": describe_cpu(), "experts": costs})
    print(costs)
