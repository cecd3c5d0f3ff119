"""The user's own pictures."""

from fdrd.datasets.folder import list_folder
from fdrd.datasets.listing import Listing
from fdrd.datasets.request import Request

TERMS = "The user's own data; its terms are the user's to state."


def list_pictures(request: Request) -> Listing:
    return list_folder(request.needed("The data set `folder` is your own pictures."))
