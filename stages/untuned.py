"""Run the pretrained backbone over every crop, once for all rounds."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.networks.weights import load_backbone
from fdrd.training.batches import Crops
from fdrd.training.device import Device
from fdrd.training.untuned import TrunkParams, write_untuned


def untuned(stage: Stage) -> None:
    params, device = TrunkParams.parse(stage.params), Device.best()
    stage.hardware = device.describe()
    crops = Crops(layout.CROPS / "crops.npy", device)
    write_untuned(stage.out(layout.UNTUNED), load_backbone(layout.BACKBONE), crops, params.cached)


if __name__ == "__main__":
    run("untuned", untuned)
