"""Typed params. Each section's class stands beside the code that it configures."""

import copy
from collections.abc import Iterator
from difflib import get_close_matches
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fdrd.core.errors import UserError

PARAMS_FILE = Path("params.yaml")

# DVC cannot depend on a null path, so "no file named" is spelt as the name of a tracked file.
AUTO = "presets/auto"
UserPath = Annotated[Path | None, BeforeValidator(lambda value: None if value == AUTO else value)]

PATH_PARAMS = (
    "data.source",
    "data.test_source",
    "align.weights",
    "align.landmarks",
    "pretrain.weights",
    "pretrain.source",
    "pretrain.pairs",
    "experts.onnx",
    "compare.external_folder",
    "dvg_photos.source",
)


class BadParams(UserError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__(f"{'; '.join(faults)}. Correct {'them' if faults[1:] else 'it'} in {PARAMS_FILE}.")
        self.faults = faults


class Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    section: ClassVar[str]

    def conflicts(self) -> Iterator[str]:
        """What is wrong with values that are each valid alone."""
        return iter(())

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if found := list(self.conflicts()):
            raise ValueError("; ".join(found))
        return self

    @classmethod
    def parse(cls, params: dict[str, Any], section: str | None = None) -> Self:
        """Validate one section of `params`, naming every fault in one message."""
        section = section or cls.section
        try:
            return cls.model_validate(lookup(params, section))
        except ValidationError as invalid:
            faults = invalid.errors()
        missing = [str(fault["loc"][-1]) for fault in faults if fault["type"] == "missing"]
        known = missing + [field.alias or name for name, field in cls.model_fields.items()]
        lines = []
        for fault in faults:
            key = ".".join(map(str, (section, *fault["loc"])))
            if fault["type"] == "extra_forbidden":
                near = get_close_matches(str(fault["loc"][-1]), known, 1)
                lines.append(f"{key} is not a param" + (f" (did you mean {near[0]}?)" if near else ""))
            elif fault["type"] == "missing":
                lines.append(f"{key} is missing")
            elif fault["type"] == "value_error":
                lines.append(f"{key}: {fault['msg'].removeprefix('Value error, ')}")
            else:
                lines.append(f"{key} is {fault['input']!r}: {fault['msg'].lower()}")
        raise BadParams(lines)


def read_params(path: Path = PARAMS_FILE) -> dict[str, Any]:
    """Read YAML 1.2, as DVC does. Under YAML 1.1, `1e-05` would be a string."""
    try:
        params = YAML(typ="safe").load(path) or {}
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(params, dict):
        raise UserError(f"{path} should hold params by section, such as `stage2: {{lambda: 2}}`.")
    return params


def lookup(params: dict[str, Any], key: str) -> Any:
    """The value under a dotted key, or None."""
    value: Any = params
    for part in key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def assigned(params: dict[str, Any], values: dict[str, Any]) -> dict[str, Any]:
    """A copy of `params` with `values` under their dotted keys."""
    copied = copy.deepcopy(params)
    for key, value in values.items():
        *sections, field = key.split(".")
        reduce(lambda holder, name: holder.setdefault(name, {}), sections, copied)[field] = value
    return copied


def flatten(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in params.items():
        nested = isinstance(value, dict)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat
