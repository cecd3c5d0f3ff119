"""Multi-PIE: neutral faces in full profile, against the frontal camera."""

import re
from collections import defaultdict

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Label, Request
from fdrd.protocols.official import Listed

TERMS = "Multi-PIE (Carnegie Mellon University): see your licence."
HOW = "Multi-PIE is licensed at http://www.cs.cmu.edu/afs/cs/project/PIE/MultiPie/Multi-Pie/Home.html."
CAMERAS = {"051": "frontal", "110": "profile", "240": "profile"}
LAST_TO_TRAIN = 200
FRONTAL_FLASH = "_07"


def list_pictures(request: Request) -> Listing:
    pattern, like = (
        r"(\d{3})_(\d\d)_(\d\d)_(\d{3})_\d\d\.\w+",
        "001_01_01_051_07.png and 001_01_01_110_07.png",
    )
    listing = request.matching(request.needed(HOW), pattern, _label, like)
    groups, probes, frontal = defaultdict(list), [], defaultdict(list)
    for entry in listing.entries:
        if int(entry.file.name[:3]) <= LAST_TO_TRAIN:
            groups[entry.identity].append(listing.name(entry.file))
        elif entry.modality == "profile":
            probes.append(listing.name(entry.file))
        else:
            frontal[entry.identity].append(entry.file)
    firsts = (
        min(files, key=lambda x: (not x.stem.endswith(FRONTAL_FLASH), x.name)) for files in frontal.values()
    )
    trial = {"probes": probes, "gallery": list(map(listing.name, firsts))}
    listing.official = {"setting2": [Listed(list(groups.values()), {"profile": trial}, "all")]}
    return listing


def _label(found: re.Match[str]) -> Label | None:
    person, session, recording, camera = found.groups()
    neutral = recording == "01" or (session, recording) == ("04", "02")
    return (f"multipie {person}", CAMERAS[camera]) if neutral and camera in CAMERAS else None
