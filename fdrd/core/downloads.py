"""Published files, fetched once into a cache that all of a user's projects share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def named_or_fetched(named: Path | None, url: str, param: str) -> Iterator[Path]:
    """The user's file, or else the published one. If that proves bad, the next run fetches it anew."""
    file = named or fetch(url, f"name a copy of it in {param}")
    try:
        yield file
    except UserError:
        if not named:
            file.unlink()
        raise
