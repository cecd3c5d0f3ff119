"""Finding pretrained weights: in the folder that FDRD_WEIGHTS names, or else at their makers'."""

import os
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from fdrd.core.downloads import Published, cache_folder, fetch
from fdrd.core.errors import UserError
from fdrd.core.files import sha256, write_bytes


def _insightface_pack(name: str, sha256: str) -> Published:
    releases = "https://github.com/deepinsight/insightface/releases/download"
    return Published(tuple(f"{releases}/{tag}/{name}.zip" for tag in ("model-zoo", "v0.7")), sha256)


# The makers publish no hashes. These are the ones that other projects record.
BUFFALO_SC = _insightface_pack(
    "buffalo_sc", "57d31b56b6ffa911c8a73cfc1707c73cab76efe7f13b675a05223bf42de47c72"
)
BUFFALO_L = _insightface_pack("buffalo_l", "80ffe37d8a5940d59a7384c201a2a38d4741f2f3c51eef46ebb28218a7b0ca2f")


@dataclass(frozen=True)
class Weights:
    download: Published
    member: str | None = None  # the file's name, if the download is a zip archive
    member_sha256: str | None = None

    def file(self) -> Path:
        """What lies in FDRD_WEIGHTS is the user's choice, and is held to no hash."""
        download = PurePosixPath(self.download.urls[0])
        remedy = f"put {self.member or download.name} in a folder that FDRD_WEIGHTS names"
        if not self.member:
            return offline(download.name) or fetch(self.download, remedy)
        if unpacked := offline(self.member) or offline(f"{download.stem}/{self.member}"):
            return unpacked
        if archive := offline(download.name):
            return _unpacked(archive, self.member)
        file = _unpacked(fetch(self.download, remedy), self.member)
        if self.member_sha256 not in (None, sha256(file)):
            raise UserError(
                f"{self.member} in {download.name} has another SHA-256 than {self.member_sha256}."
            )
        return file


def offline(name: str) -> Path | None:
    if not (folder := os.environ.get("FDRD_WEIGHTS")):
        return None
    if not Path(folder).is_dir():
        raise UserError(f"FDRD_WEIGHTS is {folder}, which is not a folder. Give its absolute path.")
    return path if (path := Path(folder, name)).exists() else None


def _unpacked(archive: Path, member: str) -> Path:
    try:
        with zipfile.ZipFile(archive) as opened:
            (name,) = (x for x in opened.namelist() if PurePosixPath(x).name == member)
            content = opened.read(name)
    except zipfile.BadZipFile, ValueError:
        raise UserError(f"{archive} is not a whole archive with one {member}. Copy it again.") from None
    write_bytes(file := cache_folder() / sha256(archive)[:16] / member, content)
    return file
