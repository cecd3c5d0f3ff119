"""From the `data` params to a list of pictures."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from fdrd.core.errors import UserError
from fdrd.core.names import in_dev_half
from fdrd.core.params import Params, UserPath
from fdrd.datasets import cavi, demo, folder
from fdrd.datasets.archives import as_folder
from fdrd.datasets.listing import Listing

TERMS = {"demo": demo.TERMS, "cavi": cavi.TERMS, "folder": folder.TERMS}


class DataParams(Params):
    section = "data"

    name: Literal["demo", "cavi", "folder"]
    source: UserPath
    photos: str
    subset: Literal["all", "dev"]
    demo_people: int = Field(ge=4, le=50_000)
    demo_pictures: int = Field(ge=1, le=1000)


def list_pictures(params: DataParams, scratch: Path) -> Listing:
    if params.source and params.source.suffix.lower() == ".csv":
        raise UserError(
            "data.source names a CSV, so DVC would not see its pictures change. Call the file "
            f"{folder.TABLE}, and name the folder that holds it and the pictures."
        )
    source = params.source and as_folder(params.source, scratch)
    if params.name == "cavi":
        listing = cavi.list_cavi(source or cavi.fetch_cavi())
    elif params.name == "folder":
        if source is None:
            raise UserError("data.name is folder, so data.source must name your pictures' folder or archive.")
        listing = folder.list_folder(source)
    else:
        if source is not None:
            raise UserError(
                "data.source is set, but data.name is demo, which draws its own pictures. "
                "Run `fdrd preset folder` or `fdrd preset cavi`."
            )
        listing = folder.list_folder(
            demo.draw_dataset(scratch / "drawn", params.demo_people, params.demo_pictures)
        )
    if params.subset == "dev":
        listing.entries = [entry for entry in listing.entries if in_dev_half(entry.identity)]
    return listing
