"""Pictures with their people's names: from folders, a CSV or a mapping."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from fdrd.core.errors import UserError
from fdrd.core.names import UNKNOWN, name_key, text_of
from fdrd.datasets.cleaning import PHOTO_NAMES
from fdrd.datasets.listing import children
from fdrd.inference.inputs import Batch, Input, Pictures
from fdrd.inference.matches import add_rows
from fdrd.inference.results import Failure

People = str | Path | Mapping[str, Pictures]

KINDS = PHOTO_NAMES | {"caricature", "cartoon", "drawing", "sketch", "thermal", "infrared", "nir"}
KINDS |= {"picture", "image", "scan", "face"}
ALSO_NAMES = {"nir", "real", "vis"}


def labelled(people: People, modality: str | None = None) -> Batch:
    """From a folder with a subfolder per person, a CSV, or names mapped to pictures."""
    batch = Batch()
    if isinstance(people, Mapping):
        if not all(isinstance(name, str) and name_key(name) not in ("", UNKNOWN) for name in people):
            raise UserError(f"every person needs a name: a string that is not blank, and not {UNKNOWN}.")
        for name, pictures in people.items():
            batch.inputs += [Input(*found, identity=name) for found in batch.expand(pictures)]
    else:
        _add_source(batch, Path(people))
    batch.inputs = [
        replace(given, modality=given.modality or modality, identity=text_of(given.identity).strip())
        for given in batch.inputs
    ]
    return batch


def _add_source(batch: Batch, source: Path) -> None:
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    if source.is_dir():
        add_folders(batch, source)
    elif source.suffix.lower() in (".csv", ".tsv", ".txt"):
        add_rows(batch, source)
    else:
        raise UserError(
            f"{source} is neither a folder with one subfolder per person nor a CSV file. "
            "To enrol one picture, say who it shows with --name."
        )
    if not batch.inputs:
        reason = f" ({batch.failures[0]})" if batch.failures else ""
        raise UserError(
            f"{source} lists no labelled pictures{reason}. Give it one subfolder, or CSV row, per person."
        )


def add_folders(batch: Batch, root: Path) -> None:
    found = {child: batch.files(child) for child in children(root, batch.skipped)}
    for loose in [child for child, files in found.items() if files == [child]]:
        batch.failures.append(Failure(text_of(loose), "not in a person's folder"))
    people = {folder: files for folder, files in found.items() if files and files != [folder]}
    names = {name_key(folder.name) for folder in people}
    level_is_right = any(file.parent == folder for folder, files in people.items() for file in files)
    for folder, files in people.items():
        inner = {file.relative_to(folder).parts[0] for file in files if file.parent != folder}
        maybe_people = sorted(name for name in inner if not _sorts_pictures(name))
        only_folders = not any(file.parent == folder for file in files)
        is_kind = _is_kind(folder.name) and (only_folders or name_key(folder.name) not in ALSO_NAMES)
        if name_key(folder.name) in ("", UNKNOWN):
            batch.passed_over.append(Failure(text_of(folder), "its name is nobody's"))
        elif is_kind or (only_folders and len(maybe_people) > int(level_is_right)):
            batch.failures.append(Failure(text_of(folder), _not_one_person(folder, maybe_people)))
        else:
            _add_person(batch, folder, files, names - {name_key(folder.name)} if inner else set())


def _add_person(batch: Batch, folder: Path, files: list[Path], others: set[str]) -> None:
    for file in files:
        if misplaced := [part for part in file.relative_to(folder).parts[:-1] if name_key(part) in others]:
            reason = f"it lies in the folders of both {folder.name} and {misplaced[0]}"
            batch.failures.append(Failure(text_of(file), text_of(reason)))
        else:
            batch.inputs.append(Input(text_of(file), file, identity=folder.name))


def _not_one_person(folder: Path, maybe_people: list[str]) -> str:
    if not maybe_people:
        return "its name is a kind of picture, not a person; put its pictures in one folder per person"
    return text_of(
        f"it holds folders such as {maybe_people[0]}, so it seems to be one level above the people; enrol "
        f"{folder} itself or, if it is one person, move the pictures up into it"
    )


def person_in(path: PurePath) -> str:
    """Whose portrait a lone file is: the nearest folder above it that is no kind of picture, and no date."""
    for folder in reversed(path.parts[:-1]):
        if not _sorts_pictures(folder) or name_key(folder) in ALSO_NAMES:
            return folder
    raise UserError("it is not in a person's folder. Put each person's portraits in a folder of their name.")


def _is_kind(name: str) -> bool:
    key = name_key(name)
    return bool({key, key.removesuffix("s"), key.removesuffix("es")} & KINDS)


def _sorts_pictures(name: str) -> bool:
    """Whether one person's pictures may be filed under it: a kind of picture, or a date."""
    return _is_kind(name) or bool(re.match(r"(1[89]|20)\d\d(?!\d)", name))
