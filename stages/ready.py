"""Fit the ready models' adapter on all the people, or on one half."""

import numpy as np

from fdrd.alignment.aligner import Aligner
from fdrd.bundling.ready_adapter import witness
from fdrd.bundling.ready_fit import Stored, fit_decisions
from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.model.adapter import PostParams
from fdrd.model.network import Untuned
from fdrd.networks.joined import recorded_expert
from fdrd.networks.state import read_label
from fdrd.networks.weights import load_backbone


def ready(stage: Stage) -> None:
    joined, params = stage.params["experts"]["joined"], PostParams.parse(stage.params)
    if not (params.centre and params.whiten and params.weight):
        raise UserError("the ready models need post.centre, post.whiten and a post.weight above 0.")
    aligner = Aligner.load(layout.DETECTOR)
    stored = Stored(joined, aligner.likely)
    manifest, rows = stored.manifest, stored.rows(stage.item)
    decisions, adapter = fit_decisions(stored, rows, params), stored.fit(rows, params)

    network = Untuned(load_backbone(layout.BACKBONE), aligner.settings.size)
    experts = {name: recorded_expert(layout.EXPERTS / f"{name}.json") for name in joined}
    for name, model in decisions["models"].items():
        model["witness"] = witness(adapter.model(name, network, experts)).double().round(decimals=3).tolist()
    people = len(np.unique(manifest.person[rows]))
    adapter.save(
        stage.out(file := layout.READY / f"{stage.item}.safetensors"),
        backbone=read_label(layout.BACKBONE)["backbone"],
        crop=aligner.settings.model_dump(exclude={"detector"}),
        modalities=manifest.modalities,
        training={"dataset": manifest.dataset, "people": people, "pictures": len(rows), "tuned": False},
        terms=read_json(layout.LABELS / "about.json")["terms"],
        **decisions,
    )
    say(f"{manifest.dataset}: {file} is fitted on {people} people")


if __name__ == "__main__":
    run("ready", ready)
