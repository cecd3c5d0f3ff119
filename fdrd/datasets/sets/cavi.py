"""CaVI, by Garg, Peri, Tolani and Krishnan."""

import os
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from fdrd.core.downloads import cache_folder
from fdrd.core.errors import UserError
from fdrd.core.names import name_key
from fdrd.core.progress import say
from fdrd.datasets.listing import Entry, Listing, children, files_under, looks_like_picture, subfolders
from fdrd.datasets.request import Request

REPOSITORY = "https://github.com/lsaiml/CaVINet.git"
COMMIT = "503515587daec94a9a6e4f87dab2b90c618c5f9d"
TERMS = "CaVI (Garg, Peri, Tolani and Krishnan): non-commercial research only."
FOLDERS = {"caricature": "Caricature", "photo": "Real"}
RESPELT = {"aravind_kejriwal": "arvind_kejriwal"}  # one person under two names


def fetch_cavi(repository: str = REPOSITORY, commit: str = COMMIT) -> Path:
    """The pictures at `commit`. Git checks every object against its hash, which verifies them."""
    target = cache_folder() / f"cavi-{commit}"
    with FileLock(f"{target}.lock"):
        if not target.exists():
            say(f"fetching CaVI (335 MB) from {repository}. {TERMS}")
            with tempfile.TemporaryDirectory(dir=cache_folder()) as clone:
                _git(clone, "init", "-q")
                _git(clone, "fetch", "--progress", "--depth=1", repository, commit, shown=True)
                _git(clone, "checkout", "-q", commit, "--", "CaVI_Dataset")
                Path(clone, "CaVI_Dataset").rename(target)
    return target


def _git(folder: str, *arguments: str, shown: bool = False) -> None:
    errors = None if shown and os.isatty(2) else subprocess.PIPE
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", "-C", folder, *arguments], stderr=errors, text=True, env=environment)
    if done.returncode:
        reason = " ".join((done.stderr or "see git's message above").split())[-300:]
        raise UserError(
            f"could not fetch CaVI ({reason}). Check the network, or get {REPOSITORY} by other "
            "means and name its folder or archive in data.source."
        )


def list_pictures(request: Request) -> Listing:
    listing = Listing(request.root(request.source or fetch_cavi(), *FOLDERS.values()))
    for modality, folder in FOLDERS.items():
        for person in subfolders(listing.root / folder):
            identity = name_key(person.name)
            if identity in RESPELT:
                listing.note("merged_with_other_spelling", person)
            for file in children(person):
                if file.is_dir():  # Real/Vladimir_Putin holds copies of 47 other people's folders
                    for misplaced in files_under(file):
                        if looks_like_picture(misplaced):
                            listing.note("in_misplaced_folder", misplaced)
                elif looks_like_picture(file):
                    listing.entries.append(Entry(file, RESPELT.get(identity, identity), modality))
                else:
                    listing.note("not_a_picture", file)
    paired = set.intersection(
        *({entry.identity for entry in listing.entries if entry.modality == m} for m in FOLDERS)
    )
    for entry in listing.entries:
        if entry.identity not in paired:
            listing.note("person_has_one_modality", entry.file)
    listing.entries = [entry for entry in listing.entries if entry.identity in paired]
    return listing
