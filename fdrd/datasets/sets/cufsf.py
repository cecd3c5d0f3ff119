"""CUFSF's sketches, with their photos from FERET anywhere in the same folder."""

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request

TERMS = "CUFSF (CUHK) and FERET (NIST): research only."
HOW = "CUFSF's sketches are at http://mmlab.ie.cuhk.edu.hk/archive/cufsf/. Its photos are FERET's, from NIST."


def list_pictures(request: Request) -> Listing:
    return request.matching(
        request.needed(HOW),
        r"(\d{5})(f[ab]\w+)?\.\w+",
        lambda found: (f"feret {found[1]}", "photo" if found[2] else "sketch"),
        "00001.jpg and 00001fb010_930831.tif",
    )
