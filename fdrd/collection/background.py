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
LOOKING = Progress("Looking for new files")


@dataclass(frozen=True)
class Activity:
    progress: Progress | None  # None when there is nothing to do
    error: str | None  # why the last round stopped
    updates: int  # passes over the folders that have ended


class Background:
    """A round either reads the folders, or catches up. The two together would need too much memory."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._changed = collection, threading.Condition()
        self._is_asked = self._is_retrying = self._is_reading = self._is_stopped = False
        self._progress: Progress | None = None
        self._error: str | None = None
        self._updates = 0
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> Background:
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
        """Ask for a pass over the folders. It follows one that is under way."""
        with self._changed:
            self._is_asked, self._is_retrying = True, retry or self._is_retrying
            self._changed.notify()
            if self._process and not self._is_reading:  # it would have to catch up again anyway
                self._process.kill()

    def activity(self) -> Activity:
        with self._changed:
            progress = self._progress or (LOOKING if self._is_asked else None)
            return Activity(progress, self._error, self._updates)

    def _run(self) -> None:
        while process := self._next_round():
            error = self._follow(process)
            if not (error or self._is_stopped):
                with suppress(UserError):  # the next request tells of it
                    self._collection.warm()
            with self._changed:
                self._error, self._process = None if self._is_asked else error, None
                self._updates += self._is_reading

    def _next_round(self) -> subprocess.Popen[str] | None:
        """It waits until there is something to do. None once it is stopped."""
        while True:
            is_behind = not self._error and self._is_behind()
            with self._changed:
                if self._is_stopped:
                    return None
                if self._is_asked or is_behind:
                    return self._start()
                self._progress = None
                self._changed.wait(POLL)

    def _is_behind(self) -> bool:
        try:
            return self._collection.is_behind()
        except UserError as error:
            self._error = str(error)
            return False

    def _start(self) -> subprocess.Popen[str]:
        store, folders = self._collection.store, self._collection.store.folders
        orders = {"gallery": store.path, "scans": folders.scans, "portraits": folders.named_portraits}
        wishes = {"demo": store.demo, "read": self._is_asked, "retry": self._is_retrying}
        self._progress = LOOKING if self._is_asked else Progress("Updating suggestions")
        self._is_reading, self._error = self._is_asked, None
        self._is_asked = self._is_retrying = False
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", "fdrd.collection.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            process_group=0,  # Ctrl-C is the parent's. In a new session, Linux would ignore its priority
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
