"""A collection's faces as a table, as sidecars, and as a data set. No original is changed."""

import csv
import io
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from fdrd.alignment.faces import rescale
from fdrd.alignment.images import reading
from fdrd.collection import xmp
from fdrd.collection.faces import Faces
from fdrd.collection.folders import EXPORT_MARK, file_name
from fdrd.collection.reading import head
from fdrd.collection.store import Store
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.views import Face
from fdrd.core.errors import UserError
from fdrd.core.files import replacing, write_bytes
from fdrd.core.names import name_key, text_of
from fdrd.core.outputs import NEW_FOLDER, Kind, claim
from fdrd.datasets.table import EDGES
from fdrd.inference.engine import jpeg
from fdrd.inference.matches import inert
from fdrd.inference.results import Failure

COLUMNS = (
    *("face", "picture", "page", *EDGES, "modality", "is_portrait", "is_missing"),
    *("verdict", "identity", "authority", "suggestion", "probability", "group"),
)
JSON_START = b'{"fdrd_faces": ['
DATASET_SIDE, DATASET_HEAD = 512, 2  # pixels at most, and faces: the pipeline finds and crops each face anew


def _is_json(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(len(JSON_START)) == JSON_START


def _is_csv(file: Path) -> bool:
    """As we wrote it. A spreadsheet saves a truth value in capitals, and may hold someone's notes."""
    with file.open(encoding="utf-8-sig", newline="") as opened:
        rows = csv.reader(opened)
        return tuple(next(rows)) == COLUMNS and all(
            row[COLUMNS.index("is_missing")].islower() for row in rows
        )


CSV, JSON = Kind("an earlier table of faces", _is_csv), Kind("an earlier list of faces", _is_json)
SIDECARS = Kind("a folder", Path.is_dir, streams=False)


@dataclass
class Exported:
    written: int = 0  # rows, sidecars or pictures
    failures: list[Failure] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)


class Export:
    def __init__(self, store: Store, faces: Faces, suggestions: Suggestions) -> None:
        self._store, self._faces, self._suggestions = store, faces, suggestions

    def csv(self, path: str | Path) -> Exported:
        """One row a face. `identity` holds only confirmed names."""
        claim([(Path(path), CSV)], [self._store.path])
        self._suggestions.refresh_all()
        done = Exported()
        with replacing(Path(path)) as file:
            text = io.TextIOWrapper(file, "utf-8-sig", newline="")  # without the mark, Excel garbles accents
            table = csv.writer(text)
            table.writerow(COLUMNS)
            for face in self._faces.all():
                table.writerow(_row(face))
                done.written += 1
            text.detach()
        return done

    def json(self, path: str | Path) -> Exported:
        """One object a face, as the API gives it."""
        claim([(Path(path), JSON)], [self._store.path])
        self._suggestions.refresh_all()
        done = Exported()
        with replacing(Path(path)) as file:
            file.write(JSON_START)
            for face in self._faces.all():
                file.write(
                    f"{',' * bool(done.written)}\n{json.dumps(asdict(face), ensure_ascii=False)}".encode()
                )
                done.written += 1
            file.write(b"\n]}\n")
        return done

    def xmp(self, folder: str | Path | None = None) -> Exported:
        """`NAME.EXT.xmp` for each file with a confirmed face: beside it, or in a like tree in `folder`.

        Another program's sidecar is left alone. Our own is replaced, or removed if it has no name left.
        """
        if folder is not None:
            claim([(Path(folder), SIDECARS)])
        done, named = Exported(), self._confirmed()
        with self._store.reading() as db:
            files = db.execute(
                "SELECT path, content FROM file WHERE content NOT NULL AND NOT is_missing"
            ).fetchall()
        folders = self._store.folders
        files = [(Path(os.fsdecode(path)), content) for path, content in files]
        files = [(path, content) for path, content in files if not folders or folders.allow(path)]
        top = os.path.commonpath([path.parent for path, _ in files] or ["."])
        for path, content in files:
            beside = path.with_name(f"{path.name}.xmp")
            target = beside if folder is None else Path(folder, beside.relative_to(top))
            try:
                done.written += self._sidecar(target, content, named.get(content, []))
            except (UserError, OSError) as problem:
                done.failures.append(Failure(text_of(path), text_of(problem)))
                continue
            if any(face.page != 1 for face in named.get(content, [])):
                done.passed_over.append(
                    Failure(text_of(path), "XMP has regions only for a file's first page")
                )
        return done

    def dataset(self, folder: str | Path) -> Exported:
        """Confirmed faces as `MODALITY/PERSON/FACE.jpg`, which `fdrd preset folder` trains on."""
        claim([(Path(folder), NEW_FOLDER)])
        write_bytes(Path(folder, EXPORT_MARK), b"")
        done, modalities, homes = Exported(), self._store.model().card.modalities, self._folder_names()
        for content, confirmed in self._confirmed().items():
            faces = [face for face in confirmed if not face.flaw]
            done.passed_over += [_left_out(x, f"the face is {x.flaw}") for x in confirmed if x.flaw]
            try:
                for face, picture in self._heads(content, faces):
                    is_photo = face.modality == modalities[-1] if len(modalities) > 1 else face.is_portrait
                    kind = "photo" if is_photo else "caricature"
                    (home := Path(folder, kind, homes[face.person])).mkdir(parents=True, exist_ok=True)
                    (home / f"{face.id}.jpg").write_bytes(picture)
                    done.written += 1
            except UserError as problem:
                done.failures += [_left_out(face, str(problem)) for face in faces]
        return done

    def _confirmed(self) -> dict[int | None, list[Face]]:
        """By their files' content."""
        with self._store.reading() as db:
            contents = dict(db.execute("SELECT id, content FROM face WHERE verdict = 'confirmed'"))
        found = defaultdict(list)
        for face in self._faces.all():
            if face.name and face.id in contents:
                found[contents[face.id]].append(face)
        return found

    def _sidecar(self, target: Path, content: int, faces: list[Face]) -> bool:
        is_taken = os.path.lexists(target) and not (os.path.isfile(target) and xmp.is_ours(target))
        if not faces:
            if not is_taken:
                target.unlink(missing_ok=True)
            return False
        if is_taken:
            raise UserError(f"{target} is another program's, and was left alone; export to another folder")
        original = self._store.original(content)
        with self._store.reading() as db:
            size = db.execute(
                "SELECT width, height FROM page WHERE content = ? AND number = 1", [content]
            ).fetchone()
        if not size:  # it was only enrolled
            with reading(original) as pixels:
                size = pixels.shape[1], pixels.shape[0]
        regions = [(face.name or "", face.box) for face in faces if face.box and face.page == 1]
        write_bytes(target, xmp.sidecar(original, size, regions, [face.name or "" for face in faces]))
        return True

    def _heads(self, content: int | None, faces: list[Face]) -> Iterator[tuple[Face, bytes]]:
        original = self._store.original(content)
        for number in sorted({face.page or 1 for face in faces}):
            with reading(original, number) as pixels:
                heads = [(x, head(pixels, x.box, DATASET_HEAD)) for x in faces if x.box and x.page == number]
                pictures = [(x, jpeg(rescale(own, min(DATASET_SIDE / len(own), 1)), 95)) for x, own in heads]
            yield from pictures

    def _folder_names(self) -> dict[int | None, str]:
        """Two names that differ only in what a file name cannot hold stay two people."""
        found: dict[int | None, str] = {}
        taken = set()
        with self._store.reading() as db:
            for person, name in db.execute("SELECT id, name FROM person ORDER BY id"):
                found[person] = file_name(name)
                while name_key(found[person]) in taken:
                    found[person] += f" ({person})"
                taken.add(name_key(found[person]))
        return found


def _left_out(face: Face, reason: str) -> Failure:
    return Failure(face.file or f"face {face.id}", reason)


def _row(face: Face) -> list[object]:
    probability = f"{face.probability:.3f}" if face.suggestion else None
    flags = (str(flag).lower() for flag in (face.is_portrait, face.is_missing))
    place = face.id, face.file, face.page, *(face.box or [None] * 4), face.modality, *flags
    cells = *place, face.verdict, face.name, face.authority, face.suggested_name, probability, face.group
    return [inert(cell) if isinstance(cell, str) else cell for cell in cells]
