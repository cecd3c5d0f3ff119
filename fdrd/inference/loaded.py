"""A bundle in memory, with the gallery that it last searched. Threads may share it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fdrd.core.errors import UserError
from fdrd.decoding.memory import give_back
from fdrd.inference.bundle import open_bundle, read_card
from fdrd.inference.engine import Engine
from fdrd.inference.gallery import Gallery
from fdrd.inference.models import keep
from fdrd.inference.ready import general_naming
from fdrd.inference.search import Searcher


class Loaded:
    def __init__(self, folder: Path, demo: bool) -> None:
        self.folder, self.card = folder, read_card(folder)
        if self.card.demo and not demo:
            raise UserError(
                f"{folder} is the demo's bundle, which knows no real faces. Train on real data, or pass "
                "--demo (demo=True) to try it on drawn ones."
            )
        self._is_kept = False
        self._engine: Engine | None = None
        self._gallery: Gallery | None = None
        self._searcher: Searcher | None = None
        self._loading, self._searching = threading.Lock(), threading.Lock()

    def engine(self) -> Engine:
        """Its networks are loaded when first needed, since a review needs none."""
        with self._loading:
            if self._engine is None:
                self._engine = self._checked_engine()
                give_back()
            return self._engine

    def _checked_engine(self) -> Engine:
        """The files are hashed while they load. That they are damaged explains any other failure."""
        with ThreadPoolExecutor(1) as pool:
            checked = pool.submit(open_bundle, self.folder, only_to_run=True)
            try:
                return Engine(self.folder, self.card)
            finally:
                if checked.result().model_id != self.card.model_id:
                    raise UserError(f"{self.folder} has been replaced since it was opened. Start again.")

    def keep(self) -> None:
        if not self._is_kept:
            keep(self.folder, self.card)
            self._is_kept = True

    def searcher(self, path: Path) -> Searcher:
        with self._searching:
            gallery, searcher, card = self._gallery, self._searcher, self.card
            if gallery is None or gallery.path != path:
                gallery = self._gallery = Gallery(path)
            index = gallery.index(card.model_id, photos := card.modalities[-1])
            self.keep()  # the gallery may come from elsewhere
            if searcher is None or searcher.index is not index:
                naming = card.naming or general_naming(card.thresholds, card.modalities)
                searcher = self._searcher = Searcher(index, naming, photos)
            return searcher
