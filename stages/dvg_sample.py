"""Draw new pairs from each round's generator."""

from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.pairs import sampling_step
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.rounds import each_fold


def dvg_sample(stage: Stage) -> None:
    device = Device.best()
    stage.hardware, step = (
        device.describe(),
        sampling_step(stage, device, layout.GENERATOR, stage.out(layout.GENERATED)),
    )
    each_fold(stage, Manifest.load(layout.LABELS).dataset, load_folds(layout.ROUNDS), step)


if __name__ == "__main__":
    run("dvg_sample", dvg_sample, resumable=True)
