"""Results go to standard output. Pictures that could not be used go to standard error."""

import json
import sys
from typing import TYPE_CHECKING, Any

import typer

if TYPE_CHECKING:
    from fdrd.inference.results import Failure


def show(as_json: bool, content: Any, lines: list[str], failures: "list[Failure]") -> None:
    for failure in failures:
        print(_printable(f"skipped {failure.source}: {failure.reason}"), file=sys.stderr)
    for line in [json.dumps(content)] if as_json else map(_printable, lines):
        print(line)


def finish(as_json: bool, content: Any, lines: list[str], failures: "list[Failure] | None" = None) -> None:
    show(as_json, content, lines, failures or [])
    raise typer.Exit(1 if failures else 0)


def _printable(line: str) -> str:
    """A name must not be able to drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
