"""Tables of a project's saved results, and their places in its README and docs."""

import re
from collections.abc import Callable
from pathlib import Path

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import write_bytes
from fdrd.reporting.comparing import Scores, baselines_of, comparison
from fdrd.reporting.formats import Table


def results_table(files: list[Path]) -> Table:
    """Each result beside the first, then the first one's baselines."""
    rows = {file.stem: Scores.of_result(file) for file in files}
    first, *others = rows.values()
    if len(rows) < len(files) or any(not set(first.directions) <= set(x.directions) for x in others):
        raise UserError("the results in one table need different names, and the same modalities.")
    baselines = {label: Scores.of_result(files[0], row) for row, label in baselines_of(first.beside).items()}
    return comparison(rows | baselines, first)


def marked_table(names: str) -> str:
    """From what follows `results:` in a page, such as `cavi/default cavi/fdrd`."""
    if not names.split():
        raise UserError(
            "a page has `<!-- results: -->` with no result in it. Name one, such as cavi/default."
        )
    return results_table([layout.RESULTS / f"{name}.json" for name in names.split()]).markdown()


def outdated(root: Path, marker: str, table_of: Callable[[str], str]) -> dict[Path, str]:
    """The pages whose tables differ from the files, with their right text."""
    place = re.compile(
        rf"(<!-- *{marker}:([^>]*?) *--> *(\r?\n))(?:(?!<!--).)*(<!-- */{marker} *-->)", re.DOTALL
    )

    def filled(found: re.Match[str]) -> str:
        opening, names, line_end, closing = found.groups()
        return opening + table_of(names).replace("\n", line_end) + closing

    changed = {}
    for page in (*root.glob("README.md"), *root.glob("docs/*.md")):
        text = page.read_bytes().decode(errors="surrogateescape")  # the rest of it stays as it is
        if (fresh := place.sub(filled, text)) != text:
            changed[page] = fresh
    return changed


def rewrite(pages: dict[Path, str]) -> list[Path]:
    for page, text in pages.items():
        write_bytes(page, text.encode(errors="surrogateescape"))
    return list(pages)
