"""A bundle's card, and the checks made on opening it."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from fdrd.alignment.aligner import DETECTOR_FILE, Alignment
from fdrd.alignment.crops import Crop
from fdrd.core.errors import UserError
from fdrd.core.files import digest, read_json, sha256, write_json
from fdrd.core.onnx_session import may_use_gpu
from fdrd.core.outputs import Kind
from fdrd.evaluation.thresholds import Thresholds
from fdrd.inference.naming import Naming

FORMAT = 2  # a bundle whose graph takes only the crop of a box is still written as 1
CARD_FILE, GRAPH_FILE, WEIGHTS_FILE = "card.json", "recognizer.onnx", "weights.safetensors"
INT8_FILE = "recognizer_int8.onnx"  # nearly the same features, sooner on a CPU. Only some have it


def _is_export(file: Path) -> bool:
    """A graph of ours, but not the one that a bundle consists of."""
    import onnx

    if (place := file.resolve()).name == GRAPH_FILE and place.with_name(CARD_FILE).exists():
        return False
    graph = onnx.load(file, "protobuf", load_external_data=False).graph
    return [output.name for output in graph.output] == ["features", "modality_used"]


GRAPH = Kind("an earlier export", _is_export)


class Card(BaseModel):
    format_version: int
    demo: bool
    modalities: list[str]  # one alone if the model treats all pictures alike
    alignment: Alignment
    other_crops: dict[str, Crop] = {}  # by the name of the graph's input
    input: dict[str, str]
    experts: dict[str, Any] = {}
    centres: int  # for each person in a gallery
    training: dict[str, Any]
    terms: list[str]
    accuracy: dict[str, Any]
    calibration: dict[str, Any]
    thresholds: Thresholds  # of `verify`
    naming: Naming | None = None  # of `identify`. Without, it goes by `thresholds`
    ready: str | None = Field(default=None, pattern=r"^[\w-]+$")  # its identity, wherever it is built
    files: dict[Annotated[str, Field(pattern=r"^\w+\.\w+$")], str] = {}  # SHA-256

    @property
    def crops(self) -> dict[str, Crop]:
        return {"crops": self.alignment, **self.other_crops}

    @property
    def graph(self) -> str:
        """The file that is run on this machine."""
        exact = INT8_FILE not in self.files or os.environ.get("FDRD_EXACT") == "1" or may_use_gpu()
        return GRAPH_FILE if exact else INT8_FILE

    @property
    def model_id(self) -> str:
        """The same for bundles whose features can be compared."""
        crops = (crop.model_dump() for crop in self.crops.values())
        return self.ready or digest(self.files[GRAPH_FILE], *crops)[:16]


def seal(folder: Path, card: Card) -> None:
    """Write the card, with the hashes of the files beside it and of its own content."""
    names = [x for x in (GRAPH_FILE, INT8_FILE, WEIGHTS_FILE, DETECTOR_FILE) if (folder / x).exists()]
    content = card.model_dump() | {"files": {name: sha256(folder / name) for name in names}}
    write_json(folder / CARD_FILE, content | {"checksum": digest(content)})


def open_bundle(folder: Path, only_to_run: bool = False) -> Card:
    """Its files are checked. `only_to_run` spares the seconds that a graph takes which will not be read."""
    card = read_card(folder)
    unread = {GRAPH_FILE, INT8_FILE} - {card.graph} if only_to_run else set()
    for name, expected in (x for x in card.files.items() if x[0] not in unread):
        if not (folder / name).is_file() or sha256(folder / name) != expected:
            raise _damaged(folder, f"{name} is missing or has been changed")
    return card


def _damaged(folder: Path, what: str) -> UserError:
    return UserError(f"the bundle {folder} is damaged: {what}. Copy it again, or delete it and make it anew.")


def read_card(folder: Path) -> Card:
    if not (folder / CARD_FILE).is_file():
        raise UserError(
            f"{folder} is not a model bundle: it has no {CARD_FILE}. Make one with `dvc repro` or "
            "`fdrd bundle` and name it with --model, or name a ready model: fast or best."
        )
    try:
        content = read_json(folder / CARD_FILE)
        if content["format_version"] > FORMAT:
            raise UserError(
                f"{folder} is a bundle of format {content['format_version']}, and this fdrd reads up to "
                f"{FORMAT}. Upgrade fdrd."
            )
        checksum = content.pop("checksum")
        card = Card.model_validate(content)
    except json.JSONDecodeError, UnicodeDecodeError, ValidationError, KeyError, TypeError:
        raise _damaged(folder, f"{CARD_FILE} cannot be read") from None
    if checksum != digest(content):
        raise _damaged(folder, f"{CARD_FILE} has been changed")
    return card
