"""The frozen experts that the params name, and the record that a stage keeps of each."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fdrd.core import plugins
from fdrd.core.errors import UserError
from fdrd.core.files import read_json
from fdrd.core.params import Params, UserPath
from fdrd.networks.expert import Expert


class ExpertsParams(Params):
    """Each field but `joined` is the source of the expert of that name."""

    section = "experts"

    joined: list[str]
    onnx: UserPath
    timm: str
    transformers: str

    def conflicts(self) -> Iterator[str]:
        known = plugins.names("fdrd.networks.experts")
        for name in self.joined:
            if name not in known:
                yield f"`joined` names {name!r}. Choose from: {', '.join(known)}"
        if len(set(self.joined)) < len(self.joined):
            yield "`joined` names an expert twice"
        if "onnx" in self.joined and not self.onnx:
            yield "`joined` has onnx, so name its file in `onnx`"

    def record(self, name: str) -> dict[str, Any]:
        """It fetches the expert."""
        source = str(getattr(self, name)) if name in type(self).model_fields else None
        return {"source": source, **new_expert(name, source).describe()}


def new_expert(name: str, source: str | None = None) -> Expert:
    kind = plugins.load("fdrd.networks.experts", name, "experts.joined").EXPERT
    expert: Expert = kind() if source is None else kind(source)
    return expert.eval().requires_grad_(False)


def recorded_expert(record: Path) -> Expert:
    described = read_json(record)
    expert = new_expert(record.stem, described["source"])
    if expert.sha256 != described["sha256"]:
        raise UserError(
            f"the weights of {record.stem} are no longer those in {record}. Set FDRD_WEIGHTS as it was, "
            f"or take the new ones with `dvc repro -f -s expert@{record.stem}`."
        )
    return expert
