"""IIIT-CFW: cartoons and photos of a hundred public figures."""

import re
from difflib import get_close_matches

from fdrd.core.downloads import Published, fetch
from fdrd.core.errors import UserError
from fdrd.core.names import letters
from fdrd.datasets.archives import as_folder
from fdrd.datasets.listing import Entry, Listing
from fdrd.datasets.request import Label, Request

_PLACE = "cvit.iiit.ac.in/images/Projects/cartoonFaces/IIIT-CFW1.0.zip"
# Its owners' other files have moved to the first host. No hash of it is on record, so only HTTPS will do.
ARCHIVE = Published((f"https://cdn.iiit.ac.in/cdn/{_PLACE}", f"https://{_PLACE}"), sha256=None)
TERMS = "IIIT-CFW (IIIT Hyderabad): see its owners' terms."


def list_pictures(request: Request) -> Listing:
    source = request.source or fetch(ARCHIVE, f"name a copy of it in {request.param}")
    try:
        root = request.root(as_folder(source, request.scratch), "cartoonFaces", "realFaces")
    except UserError:
        if not request.source:  # so that the next run fetches it anew
            source.unlink()
        raise
    like = "cartoonFaces/AamirKhan0001.jpeg and realFaces/AamirKhan0001.jpg"
    listing = request.matching(root, r"(cartoon|real)Faces/([^/]+)\.\w+", _label, like)
    # The cartoons' names are misspelt here and there, and the photos' need not be misspelt alike.
    drawn, photographed = (
        {e.identity for e in listing.entries if e.modality == m} for m in ("caricature", "photo")
    )
    for place, entry in enumerate(listing.entries):
        if entry.identity not in drawn:
            near = get_close_matches(entry.identity, drawn - photographed, 2, 0.85)
            if len(near) == 1:
                listing.entries[place] = Entry(entry.file, near[0], entry.modality)
                listing.note("merged_with_other_spelling", entry.file, near[0])
    return listing


def _label(found: re.Match[str]) -> Label:
    return letters(found[2]), "caricature" if found[1].lower() == "cartoon" else "photo"
