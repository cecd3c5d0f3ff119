"""Rewriting params.yaml from the overlays in presets/, keeping its comments."""

import io
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.core.params import PARAMS_FILE, flatten, lookup, read_params

PRESETS = Path("presets")


def available() -> dict[str, str]:
    """Each preset's name and first line."""
    if not (PARAMS_FILE.exists() and PRESETS.is_dir()):
        raise UserError(
            "there is no params.yaml and presets/ here. Run this in a project, or make one with `fdrd init`."
        )
    files = sorted(PRESETS.glob("*.yaml"))
    return {file.stem: file.read_text("utf-8").partition("\n")[0].lstrip("# ") for file in files}


def overlay(name: str) -> dict[str, Any]:
    """Dotted keys and their values."""
    if name not in available():
        raise UserError(f"there is no preset {name!r}. Choose from: {', '.join(available())}.")
    content = read_params(PRESETS / f"{name}.yaml")
    included = overlay(content.pop("include")) if "include" in content else {}
    return included | flatten(content)


def apply(names: list[str], settings: list[str]) -> dict[str, tuple[Any, Any]]:
    """Apply presets, then `key=value` settings. Returns each changed key's old and new value."""
    changes: dict[str, Any] = {}
    # A data set's preset resets the recipe, so it goes before those that vary the recipe.
    for values in sorted(map(overlay, names), key=lambda values: "data.name" not in values):
        changes |= values
    available()
    current = flatten(read_params())
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise UserError(f"--set takes key=value, such as stage2.lambda=0.5, not {setting!r}.")
        changes[key] = text if isinstance(current.get(key), str) else _parsed(text)
    if unknown := sorted(changes.keys() - current.keys()):
        raise UserError(f"{PARAMS_FILE} has no param {unknown[0]}. Nothing was changed.")

    yaml = YAML()
    yaml.width = 4096
    document = yaml.load(PARAMS_FILE)
    changed = {key: (current[key], value) for key, value in changes.items() if value != current[key]}
    for key, (_, value) in changed.items():
        section, _, field = key.rpartition(".")
        holder = lookup(document, section)
        holder[field] = (
            yaml.load(str(value).replace("'", "") if all(map(_plain, value)) else str(value))
            if isinstance(value, list)
            else value
        )  # stays on one line
        if comment := holder.ca.items.get(field, [None] * 3)[2]:
            comment.column = 0
    dumped = io.StringIO()
    yaml.dump(document, dumped)
    write_bytes(PARAMS_FILE, re.sub(r"(?m)^([^#\n]*\S) # ", r"\1  # ", dumped.getvalue()).encode())
    return changed


def _plain(item: Any) -> bool:
    """Whether YAML reads it the same with no quotes."""
    return bool(re.fullmatch(r"[\w.-]+", str(item))) and _parsed(str(item)) == item


def _parsed(text: str) -> Any:
    try:
        return YAML(typ="safe").load(text)
    except YAMLError:
        raise UserError(f"--set could not read {text!r} as a number, true, false or a [list].") from None
