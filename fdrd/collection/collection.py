"""The Python interface to a collection. The command line and the HTTP API call it too."""

from collections.abc import Iterable
from pathlib import Path

from fdrd.alignment.images import Picture
from fdrd.collection.export import Export
from fdrd.collection.faces import Faces
from fdrd.collection.files import Files
from fdrd.collection.folders import Folders
from fdrd.collection.indexing import Indexed, forget_problems, index
from fdrd.collection.people import People
from fdrd.collection.remodelling import Models, identity_of
from fdrd.collection.searching import search
from fdrd.collection.store import Store
from fdrd.collection.strangers import UNGROUPED, Strangers
from fdrd.collection.suggestions import Suggestions
from fdrd.collection.verdicts import Verdicts
from fdrd.collection.views import Counts, Sought, Watch, unwatched
from fdrd.core.outputs import claim
from fdrd.inference.database import GALLERY, is_unmade, transaction, value
from fdrd.inference.models import default_model
from fdrd.inference.recognizer import Recognizer
from fdrd.inference.schema import FORMAT

Paths = str | Path | Iterable[str | Path]


class Collection:
    """A gallery, with folders of scans and of portraits. Threads and processes may use one at once.

    Its verbs are under `faces`, `verdicts`, `people`, `strangers`, `files`, `models` and `export`.
    """

    def __init__(
        self,
        gallery: str | Path,
        scans: Paths = (),
        portraits: Paths = (),
        *,
        model: str | Path | None = None,
        demo: bool = False,
    ) -> None:
        """With a folder, the gallery is made if it is not there, and no file outside the folders is read.

        `portraits` have a subfolder for each person, and are by default `portraits` in the first of `scans`.
        A `model` that is not the gallery's becomes so in the next `update`.
        """
        self.store = store = Store(Path(gallery), Folders(_several(scans), _several(portraits)), demo)
        self.suggestions = suggestions = Suggestions(store)
        self.faces, self.verdicts = Faces(store, suggestions), Verdicts(store, suggestions)
        self.people, self.strangers = People(store, suggestions), Strangers(store)
        self.files, self.models = Files(store), Models(store)
        self.export = Export(store, self.faces, suggestions)
        self._open(model)

    def _open(self, model: str | Path | None) -> None:
        store = self.store
        if store.folders and is_unmade(store.path):
            claim([(store.path, GALLERY)])
            model_id = identity_of(model or default_model(store.demo), store.demo)
            with transaction(store.path, model_id, write=True, create=True):
                return
        with store.reading() as db:
            is_older = value(db, "PRAGMA user_version") < FORMAT
        if is_older:
            with store.writing():
                pass
        if model:
            self.models.begin(model)

    def update(self, watch: Watch = unwatched, retry: bool = False) -> Indexed:
        """`read`, and then `catch_up`."""
        indexed = self.read(watch, retry)
        self.catch_up(watch)
        return indexed

    def read(self, watch: Watch = unwatched, retry: bool = False) -> Indexed:
        """Read what is new or changed in the folders, and finish a change of model.

        With `retry`, skipped files are read again though they have not changed.
        """
        if retry:
            forget_problems(self.store)
        indexed = index(self.store, self.suggestions, watch)
        self.models.finish(watch)
        return indexed

    def catch_up(self, watch: Watch = unwatched) -> None:
        """Bring every suggestion and group up to date."""
        self.suggestions.refresh_all(watch)
        self.strangers.regroup(watch)

    def is_behind(self) -> bool:
        """Whether `catch_up` has anything to do."""
        with self.store.reading() as db:
            return bool(value(db, f"SELECT suggested IS NOT revision OR {UNGROUPED} FROM about"))

    def warm(self) -> None:
        """Read now what the first verdict or search would wait for."""
        self.suggestions.nearest.load()
        if self.counts().people:
            self.store.searcher(self.store.model())

    def counts(self) -> Counts:
        in_scans = "SELECT count(*) FROM face WHERE verdict = ? AND is_missing = 0 AND is_portrait = 0"
        with self.store.reading() as db:
            faces = [value(db, in_scans, verdict) for verdict in ("open", "unknown", "confirmed")]
            return Counts(value(db, "SELECT count(*) FROM person"), *faces)

    def search(self, picture: Picture, *, page: int = 1, cropped: bool = False) -> list[Sought]:
        """For each face in a picture of any modality: who it may be, and the faces that are most like it."""
        return search(self.store, self.suggestions, picture, page, cropped)

    def recognizer(self) -> Recognizer:
        """With the gallery's model."""
        return Recognizer.of(self.store.model())


def _several(paths: Paths) -> Iterable[str | Path]:
    return [paths] if isinstance(paths, str | Path) else paths
