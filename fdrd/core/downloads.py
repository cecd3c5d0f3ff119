"""Published files, fetched once into a cache that all of a user's projects share."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from fdrd.core.errors import UserError


@dataclass(frozen=True)
class Published:
    urls: tuple[str, ...]  # its makers' addresses, tried in order
    sha256: str | None  # None only where nobody has recorded one


def cache_folder() -> Path:
    folder = Path(os.environ.get("FDRD_CACHE") or platformdirs.user_cache_path("fdrd"))
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fetch(file: Published, remedy: str) -> Path:
    """The cached copy, checked on every use. A download that breaks off or differs leaves nothing behind."""
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    name, faults = pooch.utils.unique_file_name(file.urls[0]), []
    for url in file.urls:
        try:
            return Path(pooch.retrieve(url, file.sha256, name, cache_folder(), progressbar=True))
        except requests.RequestException as error:
            faults.append(
                f"{url} ({error if isinstance(error, requests.HTTPError) else type(error).__name__})"
            )
        except ValueError:
            faults.append(f"{url} (what came is another file than the one whose SHA-256 is {file.sha256})")
    raise UserError(f"could not download {' or '.join(faults)}. Check the network, or {remedy}.")
