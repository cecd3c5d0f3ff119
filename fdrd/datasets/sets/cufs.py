"""CUFS, by Wang and Tang: sketches of CUHK students, and of AR and XM2VTS if their photos are added."""

import re

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Label, Request

TERMS = "CUFS (Wang and Tang, CUHK): research only."
HOW = "CUFS is at http://mmlab.ie.cuhk.edu.hk/archive/facesketch.html."
PATTERN = (
    r"(?:(?P<student>[fm]1?)2?-(?P<number>\d{3})-01|(?P<ar>[mw])p?-(?P<ar_number>\d{3})-\d"
    r"|(?P<xm2vts>\d{3})_\d_\d)(?P<sketch>[-_]sz1)?\.\w+"
)


def list_pictures(request: Request) -> Listing:
    return request.matching(request.needed(HOW), PATTERN, _label, "f-005-01.jpg and F2-005-01-sz1.jpg")


def _label(found: re.Match[str]) -> Label:
    """F2-005 is the sketch of f-005, and Mp-002 that of m-002. But f1-005 is somebody else."""
    if found["student"]:
        person = f"cuhk {found['student']}-{found['number']}"
    else:
        person = f"ar {found['ar']}-{found['ar_number']}" if found["ar"] else f"xm2vts {found['xm2vts']}"
    return person.lower(), "sketch" if found["sketch"] else "photo"
