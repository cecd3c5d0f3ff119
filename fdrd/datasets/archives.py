"""Unpacking a source that is an archive."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path

from fdrd.core.errors import UserError


def as_folder(source: Path, scratch: Path) -> Path:
    """`source` itself, or its content unpacked under `scratch`. The source is only read."""
    if source.is_dir():
        return source
    target = scratch / "unpacked"
    target.mkdir(parents=True, exist_ok=True)
    try:
        if zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as zipped:
                _check_room(source, sum(member.file_size for member in zipped.infolist()), target)
                zipped.extractall(target)
        else:
            with tarfile.open(source) as tar:
                _check_room(source, sum(member.size for member in tar), target)
                tar.extractall(target, filter="data")
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        RuntimeError,
    ) as error:
        reason = str(error).splitlines()[0].rstrip(":")
        raise UserError(
            f"{source} is neither a folder nor a whole zip or tar archive ({reason}). "
            "Download it again, or unpack it and name the folder."
        ) from None
    return target


def _check_room(source: Path, size: int, target: Path) -> None:
    if size > shutil.disk_usage(target).free:
        raise UserError(f"{source} unpacks to {size / 1e9:.1f} GB, more than the disk has free.")
