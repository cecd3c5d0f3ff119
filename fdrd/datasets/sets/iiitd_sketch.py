"""The viewed sketches of the IIIT-D Sketch Database. Only a part of their photos ships with it."""

import re

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Label, Request

TERMS = "IIIT-D Sketch Database: see your agreement."
HOW = "The IIIT-D Sketch Database is given out on request, at http://iab-rubric.org/resources/sketchDatabase.html."


def list_pictures(request: Request) -> Listing:
    pattern = r"Viewed sketch database/([^/]+)/(photo|sketch)/([^/]+)\.\w+"
    return request.matching(
        request.needed(HOW), pattern, _label, "Viewed sketch database/<part>/sketch/s1.jpg"
    )


def _label(found: re.Match[str]) -> Label:
    """The staff's files are p1 and s1, and FG-NET's sketches have an s before their photo's name."""
    part, modality, stem = (group.lower() for group in found.groups())
    return f"{part} {re.sub(r'^[ps](?=[0-9])', '', stem)}", modality
