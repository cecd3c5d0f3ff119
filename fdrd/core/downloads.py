"""Published files, fetched once into a cache that all of a user's projects share."""

import os
from pathlib import Path

import platformdirs

from fdrd.core.errors import UserError


def cache_folder() -> Path:
    folder = Path(os.environ.get("FDRD_CACHE") or platformdirs.user_cache_path("fdrd"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetch(url: str, remedy: str) -> Path:
    """The cached copy of `url`. A download that breaks off leaves nothing behind."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, known_hash=None, path=cache_folder(), progressbar=True))
    except requests.RequestException as error:
        reason = error if isinstance(error, requests.HTTPError) else type(error).__name__
        raise UserError(f"could not download {url} ({reason}). Check the network, or {remedy}.") from None
