"""What a data set's module is asked for, and help with finding its files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from fdrd.core.errors import UserError
from fdrd.core.params import Params, UserPath
from fdrd.datasets.listing import Entry, Listing, children, files_under, looks_like_picture, subfolders

Label = tuple[str, str]  # a person and a modality


class DataParams(Params):
    section = "data"

    name: str
    source: UserPath
    test_name: str
    test_source: UserPath
    photos: str
    subset: Literal["all", "dev"]
    most_pictures: int = Field(ge=0)
    demo_people: int = Field(ge=4, le=50_000)
    demo_pictures: int = Field(ge=1, le=1000)

    def conflicts(self) -> Iterator[str]:
        if self.test_source and self.test_name == "none":
            yield "`test_source` is set, but `test_name` is none, so say which data set it is"
        for key, name, source in (("", self.name, self.source), ("test_", self.test_name, self.test_source)):
            if source and name == "demo":
                yield f"`{key}source` is set, but the demo draws its own faces, so run `fdrd preset folder`"
            if source and source.suffix.lower() == ".csv":
                yield (
                    f"`{key}source` names a CSV, so DVC would not see its pictures change: call the file "
                    "labels.csv, and name the folder that holds it and the pictures"
                )


@dataclass(frozen=True)
class Request:
    source: Path | None  # a folder: an archive has been unpacked
    param: str  # the one that names the source
    params: DataParams
    scratch: Path

    def needed(self, how: str) -> Path:
        """The source of a set that cannot be fetched. `how` says where its owners give it out."""
        if self.source is None:
            raise UserError(
                f"{how} Put the archive or folder anywhere outside the project, and name it: "
                f"`fdrd preset --set {self.param}=/path/to/it`."
            )
        return self.source

    def unexpected(self, source: Path, expected: str) -> UserError:
        found = ", ".join(child.name for child in children(source)[:6]) or "nothing"
        return UserError(f"{self.param} should hold {expected}, but holds: {found}.")

    def root(self, source: Path, *folders: str) -> Path:
        """The folder that has these subfolders. Archives and repositories wrap it in others."""
        level = [source]
        for _ in range(3):
            for folder in level:
                if all((folder / name).is_dir() for name in folders):
                    return folder
            level = [inner for folder in level for inner in subfolders(folder)]
        raise self.unexpected(source, f"the folders {' and '.join(f'{name}/' for name in folders)}")

    def matching(
        self, root: Path, pattern: str, label: Callable[[re.Match[str]], Label | None], like: str
    ) -> Listing:
        """The pictures whose paths end in `pattern`, in any letter case, and get a label."""
        listing, wanted = Listing(root), re.compile(rf"(?:^|/)(?:{pattern})$", re.IGNORECASE)
        for file in filter(looks_like_picture, files_under(root)):
            if (found := wanted.search(file.as_posix())) and (labelled := label(found)):
                listing.entries.append(Entry(file, *labelled))
            else:
                listing.note("not_in_the_protocol", file)
        if len({entry.modality for entry in listing.entries}) < 2:
            raise self.unexpected(root, f"pictures like {like}")
        return listing
