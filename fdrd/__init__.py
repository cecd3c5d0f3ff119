"""Recognise a face across modalities, above all from a caricature to a photo and back."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fdrd.collection.collection import Collection
    from fdrd.core.errors import UserError
    from fdrd.inference.recognizer import Recognizer

__all__ = ["Collection", "Recognizer", "UserError"]

# These libraries report usage by default, and read these variables when first imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "Collection": "fdrd.collection.collection",
    "Recognizer": "fdrd.inference.recognizer",
    "UserError": "fdrd.core.errors",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `fdrd --help` and the stages load only what they need."""
    if name not in _HOMES:
        raise AttributeError(f"module 'fdrd' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
