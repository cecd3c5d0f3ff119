"""Which bundle is meant, and the folder that keeps the ready models and every gallery's model."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from fdrd.core.errors import UserError
from fdrd.core.layout import BUNDLE
from fdrd.core.progress import say
from fdrd.inference.bundle import CARD_FILE, Card, open_bundle, read_card
from fdrd.inference.ready import BEST, READY, ready_id


def kept_models() -> Path:
    """Not in the cache, which may be emptied: galleries depend on these."""
    return Path(os.environ.get("FDRD_MODELS") or platformdirs.user_data_path("fdrd") / "models")


def named_model(model: str | Path) -> Path:
    return ready_model(os.fspath(model)) if is_ready(model) else Path(model)


def is_ready(model: str | Path) -> bool:
    """A bundle that lies under that name comes before the ready model."""
    return os.fspath(model) in READY and not Path(model, CARD_FILE).exists()


def default_model(demo: bool) -> str | Path:
    if BUNDLE.exists():
        if demo or not read_card(BUNDLE).demo:
            return BUNDLE
        say(f"{BUNDLE} is the demo's bundle, so the ready model is used. For drawn faces, pass --demo.")
    return BEST


def model_of(gallery: Path, model_id: str) -> Path:
    """The project's comes first, since it may have newer thresholds than the copy that was kept."""
    with suppress(UserError):
        if read_card(BUNDLE).model_id == model_id:
            return BUNDLE
    if re.fullmatch(r"[\w-]+", model_id) and (kept_models() / model_id).is_dir():
        return kept_models() / model_id
    for name in READY:
        if model_id == ready_id(name):
            return ready_model(name)
    raise UserError(
        f"{gallery} was made with the model {model_id}, which is not in {kept_models()}. Copy it from where "
        "the gallery was made and name it with --model, or enrol into a new gallery."
    )


def ready_model(name: str) -> Path:
    def build(folder: Path) -> None:
        from fdrd.bundling.ready import bundle_ready

        say(f"building the ready model {name} in {kept_models()}. This happens once.")
        bundle_ready(folder, name)

    try:
        return _kept(ready_id(name), build)
    except OSError as error:
        raise UserError(
            f"the model {name} cannot be built in {kept_models()} ({error}). "
            "Name another folder in FDRD_MODELS."
        ) from None


def keep(folder: Path, card: Card) -> None:
    """Copy a gallery's model, so that retraining or moving it does not orphan the gallery."""

    def copy(kept: Path) -> None:
        for name in (*card.files, CARD_FILE):
            shutil.copyfile(folder / name, kept / name)
        if open_bundle(kept).model_id != card.model_id:
            raise UserError("it has been replaced since it was opened")

    try:
        _kept(card.model_id, copy)
    except (OSError, UserError) as error:
        say(f"warning: no copy of {folder} was kept in {kept_models()} ({error}). The gallery needs it.")


def keep_if_of_an_earlier_release(folder: Path) -> None:
    """Releases before 0.5.0 kept no copy when they enrolled, and wrote no `naming`."""
    with suppress(UserError):  # no bundle is there
        if not (card := read_card(folder)).naming:
            keep(folder, card)


def _kept(model_id: str, fill: Callable[[Path], None]) -> Path:
    """It appears whole, and is made once however many processes ask."""
    root = kept_models()
    if not (kept := root / model_id).is_dir():
        from filelock import FileLock

        root.mkdir(parents=True, exist_ok=True)
        with FileLock(root / ".lock"):
            for unfinished in root.glob(".unfinished-*"):  # left by a killed process
                shutil.rmtree(unfinished)
            if not kept.is_dir():
                with tempfile.TemporaryDirectory(dir=root, prefix=".unfinished-") as scratch:
                    (folder := Path(scratch, "bundle")).mkdir()
                    fill(folder)
                    folder.rename(kept)
    return kept
