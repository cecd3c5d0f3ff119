"""A ready model's bundle, from the makers' weights and the adapter that the package ships."""

import tempfile
from pathlib import Path
from typing import Any

import torch
from pydantic import TypeAdapter

from fdrd.alignment.install import AlignParams, install_detector
from fdrd.bundling.assemble import assemble
from fdrd.bundling.ready_adapter import CENTRES, RECIPES, ReadyAdapter, witness
from fdrd.core.errors import UserError
from fdrd.core.progress import progress
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.evaluation.thresholds import Thresholds
from fdrd.inference.ready import ADAPTER, general_naming, label_of, ready_id
from fdrd.model.adapter import BACKBONE
from fdrd.model.model import Model
from fdrd.model.network import Untuned
from fdrd.networks.joined import new_expert
from fdrd.networks.weights import pretrained

ALIKE = 0.98  # a cosine. The same weights in half precision pass it


class OtherWeights(UserError):
    """The adapter was not fitted for them."""


def bundle_ready(
    folder: Path,
    name: str,
    adapter: Path = ADAPTER,
    weights: Path | None = None,
    detector: Path | None = None,
) -> None:
    """`weights` are the backbone's. What is not given is fetched."""
    label, recipe = label_of(adapter), RECIPES[name]
    about, training, terms = label["models"][name], label["training"], [label["terms"]]
    with progress(f"model {name}", len(recipe.experts) + 1, "steps") as bar:
        network, experts = None, {}
        for expert in recipe.experts:
            if expert == BACKBONE:
                backbone = pretrained(label["backbone"], weights)
                network = Untuned(backbone, label["crop"]["size"])
                training["pretraining"] = {"weights_sha256": backbone.sha256}
                terms.append(backbone.terms)
            else:
                experts[expert] = new_expert(expert)
            bar.update()
        model = ReadyAdapter.load(adapter).model(name, network, experts)
        if not witness(model) @ torch.tensor(about["witness"]) > ALIKE:
            raise OtherWeights(
                f"the model {name} was fitted for other weights of {' or '.join(recipe.experts)} than these. "
                "Put their makers' files in FDRD_WEIGHTS, or unset it."
            )
        thresholds = TypeAdapter(Thresholds).validate_python(about["thresholds"])
        assemble_untrained(
            folder,
            model,
            label["crop"] if network else experts[recipe.experts[0]].crop.model_dump(),
            detector,
            terms=terms,
            quantise=True,
            modalities=label["modalities"],
            training=training,
            calibration={"people": training["people"], "unseen_in_training": True},
            thresholds=thresholds,
            naming=about["naming"] or general_naming(thresholds, label["modalities"], adapter),
            ready=ready_id(name, adapter),
        )
        bar.update()


def assemble_untrained(
    folder: Path, model: Model, crop: dict[str, Any], detector: Path | None, **about: Any
) -> None:
    with tempfile.TemporaryDirectory() as installed:
        install_detector(AlignParams(detector="scrfd", weights=detector, **crop), Path(installed))
        accuracy = {"this_model": NOT_MEASURED}
        assemble(folder, model, Path(installed), demo=False, centres=CENTRES, accuracy=accuracy, **about)
