"""The adapter that the package ships, as far as it can be read without torch."""

import json
from pathlib import Path
from typing import Any

from safetensors import safe_open

from fdrd.core.files import sha256
from fdrd.evaluation.thresholds import Thresholds
from fdrd.inference.naming import Naming, levels_of

ADAPTER = Path(__file__).with_name("ready.safetensors")
FAST, BEST = READY = ("fast", "best")


def ready_id(name: str, adapter: Path = ADAPTER) -> str:
    return f"{name}-{sha256(adapter)[:12]}"


def label_of(adapter: Path) -> dict[str, Any]:
    with safe_open(adapter, "np") as file:
        return dict(json.loads(file.metadata()["label"]))


def general_naming(thresholds: Thresholds, modalities: list[str], adapter: Path = ADAPTER) -> Naming:
    """For any model. Its coefficients were fitted on several, each scaled by its own thresholds."""
    levels = levels_of(thresholds, modalities)
    return Naming(widths=[], levels=levels, coefficients=label_of(adapter)["general"])
