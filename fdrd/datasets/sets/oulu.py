"""Oulu-CASIA NIR-VIS: eight frames of each of six expressions, under strong light."""

from itertools import groupby

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request

TERMS = "Oulu-CASIA NIR-VIS (University of Oulu and CASIA): research only."
HOW = "Oulu-CASIA NIR-VIS is given out on request by the University of Oulu."
FRAMES = 8
MODALITIES = {"NI": "nir", "VL": "vis"}


def list_pictures(request: Request) -> Listing:
    listing = request.matching(
        request.root(request.needed(HOW), *MODALITIES),
        r"(NI|VL)/Strong/(P\d+)/\w+/\d+\.\w+",
        lambda found: (f"oulu {found[2]}", MODALITIES[found[1].upper()]),
        "NI/Strong/P009/Anger/018.jpeg and the same under VL/",
    )
    clips = [list(frames) for _, frames in groupby(listing.entries, key=lambda entry: entry.file.parent)]
    listing.entries = []
    for clip in clips:
        spread = {place * len(clip) // FRAMES for place in range(FRAMES)}
        for place, entry in enumerate(clip):
            if place in spread:
                listing.entries.append(entry)
            else:
                listing.note("not_in_the_protocol", entry.file)
    return listing
