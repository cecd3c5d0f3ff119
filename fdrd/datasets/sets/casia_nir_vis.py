"""CASIA NIR-VIS 2.0, with the ten folds of its View 2."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request
from fdrd.protocols.official import Listed

TERMS = "CASIA NIR-VIS 2.0 (Institute of Automation, Chinese Academy of Sciences): see your agreement."
HOW = (
    "CASIA NIR-VIS 2.0 is given out on registration, at "
    "http://www.cbsr.ia.ac.cn/english/NIR-VIS-2.0-Database.html."
)


def list_pictures(request: Request) -> Listing:
    root = request.root(request.needed(HOW), "protocols")
    pattern, like = r"s\d/(NIR|VIS)/(\d+)/[^/]+", "s2/NIR/10153/001.bmp and s2/VIS/10153/003.jpg"
    listing = request.matching(root, pattern, lambda found: (f"casia {found[2]}", found[1].lower()), like)
    # The lists' extensions are not always those of the files.
    stored = {_stem(listing.name(entry.file)): listing.name(entry.file) for entry in listing.entries}

    def paths(kind: str, fold: object) -> list[str]:
        lines = (root / "protocols" / f"{kind}_{fold}.txt").read_text("utf-8-sig").split()
        return [stored.get(_stem(line), PureWindowsPath(line).as_posix()) for line in lines]

    def listed(fold: object) -> Listed:
        people = defaultdict(list)
        for path in paths("nir_train", fold) + paths("vis_train", fold):
            people[Path(path).parent.name].append(path)
        trial = {"probes": paths("nir_probe", fold), "gallery": paths("vis_gallery", fold)}
        return Listed(list(people.values()), {"nir": trial}, "all")

    listing.official = {"view1": [listed("dev")], "view2": [listed(fold) for fold in range(1, 11)]}
    return listing


def _stem(path: str) -> str:
    return PureWindowsPath(path.lower()).with_suffix("").as_posix()
