"""Run one frozen expert over its own crop of every picture, once for all rounds and rows."""

import numpy as np
import torch

from fdrd.alignment.faces import Face
from fdrd.alignment.images import reading
from fdrd.core import layout
from fdrd.core.arrays import Pixels
from fdrd.core.files import read_json
from fdrd.core.manifest import Rows
from fdrd.core.packed import Packed
from fdrd.core.stage import RANK, Stage, run
from fdrd.core.threads import in_order
from fdrd.networks.expert import Features
from fdrd.networks.joined import recorded_expert
from fdrd.networks.state import save_tensors
from fdrd.training.device import Device
from fdrd.training.parts import Parts


def features(stage: Stage) -> None:
    device, pictures = Device.best(), Packed(layout.PICTURES)
    expert = recorded_expert(layout.EXPERTS / f"{stage.item}.json").to(device.place)
    faces = [x and Face.from_json(x) for x in read_json(layout.FACES / "faces.json").values()]

    def crop(row: int) -> Pixels:
        with reading(pictures[row]) as pixels:
            return expert.crop.of(pixels, faces[row])

    def extractor(rows: Rows) -> Features:
        crops = np.stack(list(in_order(crop, rows.tolist())))
        return expert.views(torch.from_numpy(crops).to(device.place))

    parts = Parts(stage, len(pictures), extractor, device)
    if not RANK:
        save_tensors(stage.out(layout.UNTUNED / f"{stage.item}.safetensors"), parts.joined())


if __name__ == "__main__":
    run("features", features, resumable=True)
