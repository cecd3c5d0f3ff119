"""Keeping a collection up to date while it is in use.

The work is done in another process, at a low priority. So it never holds the interpreter that answers
the reviewer, and its networks' memory is free again when it ends.
"""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass

from fdrd.collection.collection import Collection
from fdrd.collection.views import Progress
from fdrd.core.errors import UserError
from fdrd.core.names import text_of

POLL = 1  # seconds. Commands may change the gallery too


@dataclass(frozen=True)
class Activity:
    progress: Progress | None  # None when there is nothing to do
    error: str | None  # why the last round stopped
    updates: int  # passes over the folders that have ended


class Background:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._changed = collection, threading.Condition()
        self._is_asked = self._is_retrying = self._is_stopped = False
        self._progress: Progress | None = None
        self._error: str | None = None
        self._updates = 0
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Background":
        self.update()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._is_stopped = True
            self._changed.notify()
            if self._process:
                self._process.kill()
        self._thread.join()

    def update(self, retry: bool = False) -> None:
        """Ask for a pass over the folders, after the present round."""
        with self._changed:
            self._is_asked, self._is_retrying = True, retry or self._is_retrying
            self._changed.notify()

    def activity(self) -> Activity:
        with self._changed:
            progress = self._progress or (Progress("Looking for new files") if self._is_asked else None)
            return Activity(progress, self._error, self._updates)

    def _run(self) -> None:
        while not self._is_stopped:
            is_behind = not self._error and self._is_behind()
            with self._changed:
                if self._is_stopped:
                    return
                if not (self._is_asked or is_behind):
                    self._changed.wait(POLL)
                    continue
                is_update, process = self._is_asked, self._start()
            error = self._follow(process)
            if not (error or self._is_stopped):
                with suppress(UserError):  # the next request tells of it
                    self._collection.warm()
            with self._changed:
                self._progress, self._error, self._process = None, error, None
                self._updates += is_update

    def _is_behind(self) -> bool:
        try:
            return self._collection.is_behind()
        except UserError as error:
            self._error = str(error)
            return False

    def _start(self) -> subprocess.Popen[str]:
        store = self._collection.store
        orders = {
            "gallery": store.path,
            "scans": store.folders.scans,
            "portraits": store.folders.named_portraits,
        }
        wishes = {"demo": store.demo, "update": self._is_asked, "retry": self._is_retrying}
        self._progress = Progress("Looking for new files" if self._is_asked else "Updating suggestions")
        self._is_asked = self._is_retrying = False
        self._error = None
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "fdrd.collection.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        print(json.dumps(orders | wishes, default=os.fspath), file=process.stdin, flush=True)
        return process

    def _follow(self, process: subprocess.Popen[str]) -> str | None:
        """Until it ends. Returns its error."""
        error = None
        with process:
            for told in map(json.loads, process.stdout or ()):
                if "error" in told:
                    error = text_of(told["error"])
                else:
                    self._progress = Progress(**told)
            process.wait()
        if process.returncode:
            return f"indexing ended with status {process.returncode}. What it had read is kept."
        return error
