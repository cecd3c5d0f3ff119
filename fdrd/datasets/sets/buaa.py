"""BUAA-VisNir: in each person's folder, odd numbers are visible light and even ones near infrared."""

import re

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Label, Request

TERMS = "BUAA-VisNir (Beihang University): see your agreement."
HOW = "BUAA-VisNir is given out on request by Beihang University."
USED = set(range(1, 29)) - {20}  # as in the published test lists


def list_pictures(request: Request) -> Listing:
    return request.matching(request.needed(HOW), r"(\d+)/(\d+)\.bmp", _label, "59/1.bmp and 59/2.bmp")


def _label(found: re.Match[str]) -> Label | None:
    number = int(found[2])
    return (f"buaa {int(found[1])}", "vis" if number % 2 else "nir") if number in USED else None
