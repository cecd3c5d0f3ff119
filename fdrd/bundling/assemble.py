"""Putting a bundle's files together."""

from pathlib import Path
from typing import Any

from fdrd.alignment.aligner import DETECTOR_FILE
from fdrd.alignment.install import TERMS
from fdrd.bundling.detector import copy_for_bundle
from fdrd.core.errors import UserError
from fdrd.core.progress import say
from fdrd.inference.bundle import GRAPH_FILE, INT8_FILE, WEIGHTS_FILE, Card, seal
from fdrd.model.model import Model
from fdrd.networks.state import save_tensors

FEW_PEOPLE = 20  # thresholds set by fewer are rough
LARGEST_GRAPH = 2_000_000_000  # bytes: a protobuf holds no more
CROPS = "uint8 (batch, size, size, RGB); the graph scales them itself"
MODALITY = "int64 (batch,): a place in `modalities`, or -1 to let the graph tell"


def assemble(
    folder: Path, model: Model, detector: Path, terms: list[str], quantise: bool = False, **about: Any
) -> None:
    """`about` is the card's content, but for what the model and the `detector` folder tell.

    `quantise` adds a graph for CPUs if an expert has an int8 form, in which the model is then left.
    """
    if sum(tensor.nbytes for tensor in model.state_dict().values()) > LARGEST_GRAPH:
        raise UserError("these experts weigh over 2 GB, which one ONNX file cannot hold. Join smaller ones.")
    alignment = copy_for_bundle(detector, folder)
    terms = [*terms, *(expert.terms for expert in model.named_experts.values())]
    if (folder / DETECTOR_FILE).exists():
        terms.append(TERMS)
    card = Card(
        format_version=2 if model.crops or alignment.template else 1,
        alignment=alignment,
        other_crops=model.crops,
        input={"crops": CROPS, "modality": MODALITY} | dict.fromkeys(model.crops, CROPS),
        experts={name: {"origin": x.origin, "sha256": x.sha256} for name, x in model.named_experts.items()},
        terms=list(dict.fromkeys(filter(None, terms))),
        **about,
    )
    model.export(folder / GRAPH_FILE)
    save_tensors(folder / WEIGHTS_FILE, model.own_tensors())
    if quantise and sum(expert.quantise() for expert in model.named_experts.values()):
        model.export(folder / INT8_FILE)
    seal(folder, card)


def warn_if_rough(calibration: dict[str, Any]) -> None:
    if calibration["people"] < FEW_PEOPLE or not calibration["unseen_in_training"]:
        say(
            f"warning: fewer than {FEW_PEOPLE} people were free to set the thresholds, so false matches "
            "may be more frequent than stated. Add people."
        )
