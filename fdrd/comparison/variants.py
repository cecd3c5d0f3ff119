"""A variant: the pipeline with the params of one file in presets/variants."""

from typing import Any

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.params import flatten, read_params


def changes_of(name: str, params: dict[str, Any]) -> dict[str, Any]:
    """The variant's dotted keys whose values differ from those in `params`."""
    file, known = layout.VARIANTS / f"{name}.yaml", flatten(params)
    content = read_params(file)
    for key in (key for key in flatten(content) if key not in known):
        sections = ", ".join(params)
        raise UserError(f"{file} sets {key}, but a variant can change only the params under: {sections}.")
    changes = {key: value for key, value in flatten(content).items() if value != known[key]}
    if changes.get("trunk.cached", known["trunk.cached"]) and any(
        key.startswith("augment.") for key in changes
    ):
        raise UserError(
            f"{file} changes `augment`, which a cached trunk does not use. Set trunk.cached to 0."
        )
    return changes
