"""Run the pretrained backbone over every crop, once for all rounds and rows."""

import torch

from fdrd.core import layout
from fdrd.core.arrays import write_rows
from fdrd.core.manifest import Rows
from fdrd.core.stage import RANK, Stage, run
from fdrd.model.network import Untuned
from fdrd.networks.backbone import pool
from fdrd.networks.expert import Features, by_view
from fdrd.networks.state import save_tensors
from fdrd.training.data import TrainingData
from fdrd.training.parts import Parts


def untuned(stage: Stage) -> None:
    data = TrainingData.of(stage.params)
    network = Untuned(data.backbone, data.size, cached=data.cached).to(data.device.place)
    plain_blocks = data.backbone.fused().to(data.device.place) if data.instance_norm else None
    count = len(data.crops.rows)

    def extractor(rows: Rows) -> Features:
        frozen, early = network.run_trunk(data.crops.views(rows, mirror=True), done=0)
        features = early | network(frozen, lambda _: torch.zeros(len(frozen)))
        named = {f"features/{name}": x for name, x in features.items()}
        named["trunk"] = frozen.permute(0, 2, 3, 1) if data.cached else frozen[:, :0]
        named = by_view(named, mirror=True)
        if plain_blocks is not None:  # the untuned row is of the backbone as it comes
            maps = plain_blocks(data.crops.views(rows, mirror=False))
            named["features/embedding"] = network.embedding(pool(maps))[:, None]
        return named

    parts = Parts(stage, count, extractor, data.device)
    if not RANK:
        save_tensors(stage.out(layout.UNTUNED / "backbone.safetensors"), parts.joined("features/"))
        write_rows(stage.out(layout.TRUNK), count, (block.numpy() for block in parts.blocks("trunk")))


if __name__ == "__main__":
    run("untuned", untuned, resumable=True)
