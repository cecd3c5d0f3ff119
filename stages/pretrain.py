"""Load a pretrained backbone, or train one."""

from typing import Any

import numpy as np

from fdrd.alignment.aligner import Alignment
from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json, write_json
from fdrd.core.progress import say
from fdrd.core.stage import RANK, Stage, run
from fdrd.networks.backbone import Backbone
from fdrd.networks.weights import pretrained, save_backbone
from fdrd.pretraining import demo
from fdrd.pretraining.corpus import Files, open_corpus
from fdrd.pretraining.pairs import pair_accuracy, read_pairs
from fdrd.pretraining.params import PretrainParams
from fdrd.pretraining.stream import open_stream
from fdrd.pretraining.training import embed_stream, pretrain
from fdrd.tracking import Run, Tracker
from fdrd.training import workers
from fdrd.training.device import Device


def main(stage: Stage) -> None:
    params, device = PretrainParams.parse(stage.params), Device.best()
    stage.hardware = device.describe()
    with workers.together(), Tracker(stage, params.mode).parent() as tracked:
        report: dict[str, Any] = {"backbone": params.backbone, "mode": params.mode}
        if params.mode != "load":
            backbone = train(stage, params, device, tracked, report)
        elif not RANK:
            backbone = pretrained(params.backbone, params.weights)
            _check_crop(backbone, params.backbone)
            report["weights_sha256"] = backbone.sha256
        if not RANK:
            save_backbone(stage.out(layout.BACKBONE), backbone, params.backbone)
            write_json(stage.out(layout.METRICS / "pretrain.json"), report)


def _check_crop(backbone: Backbone, name: str) -> None:
    """Some backbones work on one crop only, and only their weight file tells its size."""
    given, own = Alignment(**read_json(layout.DETECTOR / "alignment.json")), getattr(backbone, "crop", None)
    if own and (given.size, given.template) != (own.size, own.template):
        raise UserError(
            f"the {name} backbone needs align.size {own.size} and align.template "
            f"{str(own.template).lower()}. Set them, as `fdrd preset insightface` does."
        )


def train(
    stage: Stage, params: PretrainParams, device: Device, tracked: Run | None, report: dict[str, Any]
) -> Backbone:
    source, pairs_folder = params.source or stage.scratch / "photos", params.pairs
    if params.mode == "demo":
        pairs_folder = stage.scratch / "pairs"
        if not RANK:
            demo.draw_corpus(source)
            demo.draw_pairs(pairs_folder)
        workers.wait_for_all()
    corpus, pairs = open_corpus(source), pairs_folder and read_pairs(pairs_folder)
    if pairs:
        pair_stream = open_stream(Files(pairs.files), layout.DETECTOR, stage.scratch / "pair-places")
        for row in np.setdiff1d(np.arange(len(pairs.files)), pair_stream.readable):
            raise UserError(f"{pairs.files[row]} is damaged or cut off. Replace it.")
    stream = open_stream(corpus.pictures, layout.DETECTOR, stage.scratch / "places")
    if not len(stream.readable):
        raise UserError(f"no picture in pretrain.source ({source}) can be read. Download it again.")
    log = tracked.log if tracked else lambda figures, epoch: None
    method = pretrain(stream, corpus.labels, params, device, stage.scratch / "checkpoint", log)
    report |= {"pictures": len(stream.readable), "unreadable": len(corpus.labels) - len(stream.readable)}
    if pairs and tracked:
        features = embed_stream(method, pair_stream, len(pairs.files), device)
        folds = pair_accuracy((features[::2] * features[1::2]).sum(1), pairs.same, pairs.folds)
        figures = {"pair_accuracy": float(np.mean(folds)), "pair_accuracy_std": float(np.std(folds, ddof=1))}
        tracked.log(figures)
        report |= {name: round(value, 2) for name, value in figures.items()}
    if tracked:
        say("pretrained: " + ", ".join(f"{key} {value}" for key, value in report.items()))
    return method.backbone


if __name__ == "__main__":
    run("pretrain", main, resumable=True)
