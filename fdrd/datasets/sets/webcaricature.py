"""WebCaricature, from Nanjing University, with its landmarks and official protocols."""

from fdrd.alignment.landmarks import face_from
from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request
from fdrd.datasets.webcaricature_protocols import MODALITIES, official_protocols

TERMS = "WebCaricature (Nanjing University): academic use only; not to be redistributed."
HOW = "WebCaricature is given out on application, at https://cs.nju.edu.cn/rl/WebCaricature.htm."


def list_pictures(request: Request) -> Listing:
    root = request.root(request.needed(HOW), "OriginalImages")
    pattern, like = (
        r"OriginalImages/([^/]+)/([CP])\d+\.\w+",
        "OriginalImages/<Name>/C00001.jpg and P00001.jpg",
    )
    listing = request.matching(root, pattern, lambda found: (found[1], MODALITIES[found[2].upper()]), like)
    for entry in listing.entries:
        points = root / "FacialPoints" / entry.identity / f"{entry.file.stem}.txt"
        if points.exists():
            try:
                listing.faces[listing.name(entry.file)] = face_from(
                    list(map(float, points.read_bytes().split()))
                )
            except ValueError as problem:
                listing.note("unusable_landmarks", points, str(problem))
    if (root / "EvaluationProtocols").is_dir():
        listing.official = official_protocols(root / "EvaluationProtocols", listing)
    return listing
