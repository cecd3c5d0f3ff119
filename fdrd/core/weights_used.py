"""The hashes of the pretrained weights behind a run."""

from typing import Any

from fdrd.core import layout
from fdrd.core.files import read_json, sha256


def weights_used(params: dict[str, Any]) -> dict[str, str | None]:
    loaded, detector = read_json(layout.METRICS / "pretrain.json"), layout.DETECTOR / "detector.onnx"
    return {
        "backbone": loaded.get("weights_sha256") or sha256(layout.BACKBONE),
        "detector": sha256(detector) if detector.exists() else None,
        **{
            name: read_json(layout.EXPERTS / f"{name}.json")["sha256"] for name in params["experts"]["joined"]
        },
    }
