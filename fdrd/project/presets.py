"""Rewriting params.yaml from the overlays in presets/, keeping its comments.

Presets always start from the recipe, so their result does not depend on what params.yaml held. Only what
belongs to the user stays: the choice of data set, the paths that still apply, and the rivals' settings.
Their rates are in other units under `train.relative_steps`, and so stay only while it does.
"""

import io
import re
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.core.names import text_of
from fdrd.core.params import PARAMS_FILE, flatten, lookup, read_params

PRESETS, RECIPE = Path("presets"), "recipe"
DATA_SET = ("data.name", "data.test_name")
# What describes the user's own files, and the params whose change makes it describe something else.
KEPT_WITH = {
    "data.source": ("data.name",),
    "data.photos": ("data.name",),
    "data.test_source": ("data.test_name",),
    "align.landmarks": ("data.name", "align.detector"),
    "pretrain.weights": ("pretrain.backbone", "pretrain.mode"),
    "experts.onnx": (),
    "dvg_photos.source": ("data.name",),
    "pretrain.source": ("pretrain.mode",),
    "pretrain.pairs": ("pretrain.mode",),
}


def available() -> dict[str, str]:
    """Each preset's name and first line."""
    if not (PARAMS_FILE.exists() and PRESETS.is_dir()):
        raise UserError(
            "there is no params.yaml and presets/ here. Run this in a project, or make one with `fdrd init`."
        )
    files = sorted(file for file in PRESETS.glob("*.yaml") if file.stem != RECIPE)
    return {file.stem: file.read_text("utf-8-sig").partition("\n")[0].lstrip("# ") for file in files}


def overlay(name: str) -> dict[str, Any]:
    """Dotted keys and their values."""
    if not (PRESETS / f"{name}.yaml").is_file():
        raise UserError(f"there is no preset {name!r}. Choose from: {', '.join(available())}.")
    content = read_params(PRESETS / f"{name}.yaml")
    included = overlay(content.pop("include")) if "include" in content else {}
    return included | flatten(content)


def apply(names: list[str], settings: list[str]) -> dict[str, tuple[Any, Any]]:
    """Apply presets, then `key=value` settings. Returns each changed key's old and new value."""
    available()
    current = flatten(read_params())
    if not current:
        raise UserError(f"{PARAMS_FILE} is empty. Restore it, as with `git checkout {PARAMS_FILE}`.")
    chosen = dict(_setting(text, current) for text in settings)
    wanted = (_combined(names, current, chosen) if names else {}) | chosen
    if unknown := sorted(wanted.keys() - current.keys()):
        raise UserError(f"{PARAMS_FILE} has no param {unknown[0]}. Nothing was changed.")
    changed = {key: (current[key], value) for key, value in wanted.items() if value != current[key]}
    _write({key: new for key, (_, new) in changed.items()})
    return changed


def _combined(names: list[str], current: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """The recipe, then one data set's preset, then the others in the order given."""
    overlays = {name: overlay(name) for name in names if name != RECIPE}
    data_sets = [name for name, values in overlays.items() if "data.name" in values]
    if len(data_sets) > 1:
        raise UserError(f"{' and '.join(data_sets)} each select a data set. Name one.")
    named = overlays.pop(data_sets[0]) if data_sets else _present_data_set(current)
    for values in overlays.values():
        named |= values
    wanted = overlay(RECIPE) | named
    result = wanted | chosen
    if result["train.relative_steps"] == current.get("train.relative_steps"):
        wanted |= {key: x for key, x in current.items() if key.startswith("rivals.") and key not in named}
    if result["data.name"] == "demo" and data_sets:  # it must run offline, on any machine
        return wanted
    kept = [key for key, owners in KEPT_WITH.items() if all(result[x] == current.get(x) for x in owners)]
    if current.get("data.name") == "demo":  # which reads no source, so one that is set was meant for this
        kept.append("data.source")
    if current.get("pretrain.mode") == "demo" and result["pretrain.mode"] == "load":  # likewise
        kept.append("pretrain.weights")
    if result["align.detector"] not in ("mtcnn", "foreground"):  # a file says itself which detector it is
        kept.append("align.weights")
    return wanted | {key: current[key] for key in kept if key in current and key not in named}


def _present_data_set(current: dict[str, Any]) -> dict[str, Any]:
    """Its preset. One that has none, such as a user's own, gets that of `folder`."""
    selected = {key: current.get(key) for key in DATA_SET}
    presets = {name: {"data.test_name": "none"} | overlay(name) for name in available()}
    for wanted in (selected, selected | {"data.test_name": "none"}):
        # The preset that has the data set's own name comes before a user's that includes it.
        for name in sorted(presets, key=lambda name: name != selected["data.name"]):
            if wanted.items() <= presets[name].items():
                return presets[name] | selected
    return presets["folder"] | selected


def _setting(setting: str, current: dict[str, Any]) -> tuple[str, Any]:
    key, equals, text = setting.partition("=")
    if not equals:
        raise UserError(f"--set takes key=value, such as stage2.lambda=0.5, not {setting!r}.")
    if text_of(text) != text:
        raise UserError(f"{text_of(text)} is not UTF-8, so DVC cannot record it. Rename it.")
    return key, text if isinstance(current.get(key), str) else _parsed(text)


def _write(values: dict[str, Any]) -> None:
    yaml = YAML()
    yaml.width = 4096
    document = yaml.load(PARAMS_FILE)
    for key, value in values.items():
        section, _, field = key.rpartition(".")
        holder = lookup(document, section)
        if isinstance(value, list):  # so that it stays on one line
            value = yaml.load(str(value).replace("'", "") if all(map(_plain, value)) else str(value))
        holder[field] = value
        if comment := holder.ca.items.get(field, [None] * 3)[2]:
            comment.column = 0
    dumped = io.StringIO()
    yaml.dump(document, dumped)
    write_bytes(PARAMS_FILE, re.sub(r"(?m)^([^#\n]*\S) # ", r"\1  # ", dumped.getvalue()).encode())


def _plain(item: Any) -> bool:
    """Whether YAML reads it the same with no quotes."""
    return bool(re.fullmatch(r"[\w.-]+", str(item))) and _parsed(str(item)) == item


def _parsed(text: str) -> Any:
    try:
        return YAML(typ="safe").load(text)
    except YAMLError:
        raise UserError(f"--set could not read {text!r} as a number, true, false or a [list].") from None
