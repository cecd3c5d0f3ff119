"""Putting a bundle's files together."""

import shutil
from pathlib import Path
from typing import Any

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment
from fdrd.bundling.embedder import Embedder, export_onnx
from fdrd.core.files import read_json
from fdrd.core.progress import say
from fdrd.inference.bundle import GRAPH_FILE, WEIGHTS_FILE, Card, seal
from fdrd.networks.weights import save_tensors

FEW_PEOPLE = 20  # thresholds set by fewer are rough


def assemble(folder: Path, embedder: Embedder, detector: Path, **about: Any) -> None:
    """`about` is the card's content, but for the alignment, which comes from the `detector` folder."""
    card = Card(alignment=Alignment(**read_json(detector / "alignment.json")), **about)
    if (detector / DETECTOR_FILE).exists():
        shutil.copyfile(detector / DETECTOR_FILE, folder / DETECTOR_FILE)
    export_onnx(embedder, card.alignment.size, folder / GRAPH_FILE)
    save_tensors(folder / WEIGHTS_FILE, embedder.state_dict())
    seal(folder, card)
    if card.calibration["people"] < FEW_PEOPLE or not card.calibration["unseen_in_training"]:
        say(
            f"warning: fewer than {FEW_PEOPLE} people were free to set the thresholds, so false matches "
            "may be more frequent than stated. Add people."
        )
