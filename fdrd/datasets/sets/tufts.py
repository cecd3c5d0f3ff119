"""The thermal and visible parts of the Tufts Face Database, unpacked or as a folder of its zip files."""

from fdrd.datasets.archives import as_folder
from fdrd.datasets.listing import Listing, children, subfolders
from fdrd.datasets.request import Request

TERMS = "Tufts Face Database: non-commercial research and teaching; not to be shared; cite its paper."
HOW = "Get the sets TD_IR_E and TD_RGB_E of the Tufts Face Database from http://tdface.ece.tufts.edu."


def list_pictures(request: Request) -> Listing:
    root = request.needed(HOW)
    unpacked = {folder.name for folder in subfolders(root)}
    if zips := [
        file for file in children(root) if file.suffix.lower() == ".zip" and file.stem not in unpacked
    ]:
        gathered = request.scratch / "sets"
        for file in zips:
            as_folder(file, gathered / file.stem)
        for folder in subfolders(root):
            (gathered / folder.name).symlink_to(folder.resolve())
        root = gathered
    return request.matching(
        root,
        r"(\d+)/TD_(IR|RGB)_[EA]_[\d_]+\.\w+",
        lambda found: (f"tufts {int(found[1])}", "thermal" if found[2].upper() == "IR" else "visible"),
        "1/TD_IR_E_1.jpg and 1/TD_RGB_E_1.jpg",
    )
