"""Keeping what a batch has done, however it ends."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from fdrd.core.files import is_stream
from fdrd.core.progress import say

if TYPE_CHECKING:
    from fdrd.inference.results import Report

SAVE_EVERY = 5  # seconds, at the least


class Keeper[Result]:
    """A batch's `watch`. It saves now and then, since a killed process has no last word."""

    def __init__(self, path: Path | None, write: Callable[[Path, Report[Result]], None]) -> None:
        self._path, self._write = path, write
        self._report: Report[Result] | None = None
        self._due = time.monotonic() + SAVE_EVERY

    def __call__(self, report: Report[Result]) -> None:
        self._report, began = report, time.monotonic()
        if self._path and report.results and began > self._due and not is_stream(self._path):
            self._write(self._path, report)
            ended = time.monotonic()
            self._due = ended + max(SAVE_EVERY, 20 * (ended - began))

    def run(self, batch: Callable[[], Report[Result]]) -> Report[Result]:
        """The report, written out. It has pictures pending if the batch was interrupted."""
        try:
            report = batch()
        except KeyboardInterrupt:
            if not (self._report and self._report.results):  # an earlier output is worth more than nothing
                raise
            report = self._report
        if self._path:
            self._write(self._path, report)
        return report


def end[Result](report: Report[Result]) -> None:
    if report.pending:
        say(f"interrupted: {len(report.pending)} pictures were not reached, from {report.pending[0]} on")
        sys.stdout.flush()
        os._exit(130)  # without waiting for the threads, each of which may have a huge page to finish
    raise typer.Exit(1 if report.failures else 0)
