"""Results go to standard output. Pictures that could not be used go to standard error."""

import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import typer

from fdrd.core.errors import printable
from fdrd.core.files import standard_stream

if TYPE_CHECKING:
    from fdrd.inference.results import Failure


class LeftOut(Protocol):
    failures: list[Failure]
    passed_over: list[Failure]


def left_out_json(left_out: LeftOut) -> dict[str, Any]:
    return {name: list(map(asdict, getattr(left_out, name))) for name in ("failures", "passed_over")}


def show(
    as_json: bool,
    content: Any,
    lines: list[str],
    left_out: LeftOut | None = None,
    outputs: Sequence[Path | None] = (),
) -> None:
    """If one of the `outputs` is standard output, that holds nothing else."""
    if left_out:
        for label, files in (("passed over", left_out.passed_over), ("skipped", left_out.failures)):
            for file in files:
                print(printable(f"{label} {file}"), file=sys.stderr)
    taken = any(path and standard_stream(path) == 1 for path in outputs)
    for line in [json.dumps(content)] if as_json else map(printable, lines):
        print(line, file=sys.stderr if taken else sys.stdout)


def finish(
    as_json: bool,
    content: Any,
    lines: list[str],
    left_out: LeftOut | None = None,
    outputs: Sequence[Path | None] = (),
) -> None:
    show(as_json, content, lines, left_out, outputs)
    raise typer.Exit(1 if left_out and left_out.failures else 0)
