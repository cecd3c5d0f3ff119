"""The demo's drawn faces."""

from fdrd.datasets.demo import draw_dataset
from fdrd.datasets.folder import list_folder
from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request

TERMS = "Drawn by the demo. It shows no real person."


def list_pictures(request: Request) -> Listing:
    params = request.params
    return list_folder(draw_dataset(request.scratch / "drawn", params.demo_people, params.demo_pictures))
