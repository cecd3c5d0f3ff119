"""The user's own data: <root>/<modality>/<identity>/<picture>, or a CSV in the root."""

from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.datasets.listing import Entry, Listing, children, files_under, looks_like_picture, subfolders
from fdrd.datasets.table import list_table

TABLE = "labels.csv"


def list_folder(root: Path) -> Listing:
    while len(inner := subfolders(root)) == 1 and not (root / TABLE).exists():
        if not any(subfolders(folder) for folder in subfolders(inner[0])) and not (inner[0] / TABLE).exists():
            break
        root = inner[0]  # an archive usually wraps its content in one folder
    if (root / TABLE).exists():
        return _labelled(root)
    if len(inner) != 2 or not all(subfolders(folder) for folder in inner):
        found = ", ".join(child.name for child in children(root)[:6]) or "nothing"
        raise UserError(
            "data.source should hold two modality folders, each with one folder per person "
            f"(caricature/Ada/1.jpg, photo/Ada/2.jpg), or a {TABLE}. It holds: {found}."
        )
    listing = Listing(root)
    for modality in inner:
        _add_people(listing, modality)
    return listing


def _add_people(listing: Listing, folder: Path) -> None:
    """Add the pictures under a modality's folder, which has one subfolder per person."""
    for person in children(folder, listing.skipped):
        for file in files_under(person, listing.skipped):
            if not looks_like_picture(file):
                listing.note("not_a_picture", file)
            elif file == person:
                listing.note("in_no_persons_folder", file)
            else:
                listing.entries.append(Entry(file, person.name, folder.name))


def _labelled(root: Path) -> Listing:
    listing = list_table(root / TABLE)
    for entry in listing.entries:
        if entry.modality is None:
            raise UserError(f"{TABLE} gives no modality for {listing.name(entry.file)}. Fill it in.")
        if listing.name(entry.file).startswith("../"):
            raise UserError(
                f"{TABLE} names {entry.file}, which is outside data.source, where DVC would not see "
                "it change. Move the picture inside."
            )
    return listing
