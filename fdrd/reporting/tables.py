"""Tables of a project's saved results, and their places in its README and docs."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json, write_bytes
from fdrd.evaluation.rounds import NOT_MEASURED
from fdrd.reporting.comparing import FIGURE_NAMES, Scores, arrow, baselines_of, best_rows, comparison
from fdrd.reporting.formats import Table
from fdrd.reporting.published import title


def results_table(files: list[Path], figure: str = "rank1") -> Table:
    if figure not in FIGURE_NAMES:
        raise UserError(f"there is no figure {figure!r}. Choose from: {', '.join(FIGURE_NAMES)}.")
    datasets: dict[str, dict[str, Scores]] = defaultdict(dict)
    baselines: dict[str, dict[str, Scores]] = {}  # each data set's are those of its first result
    for file in files:
        scores, dataset = Scores.of_result(file), read_json(file).get("dataset", "")
        first = next(iter(datasets[dataset].values()), scores)
        if file.stem in datasets[dataset] or not set(first.directions) <= set(scores.directions):
            raise UserError("the results of one data set need different names, and the same modalities.")
        datasets[dataset][file.stem] = scores
        if dataset not in baselines:
            baselines[dataset] = {
                x: Scores.of_result(file, row) for row, x in baselines_of(scores.beside).items()
            }
    if len(datasets) == 1:
        return comparison(datasets[dataset] | baselines[dataset], first, figure=figure)
    names = [name for kind in (datasets, baselines) for rows in kind.values() for name in rows]
    joined = {dataset: rows | baselines[dataset] for dataset, rows in datasets.items()}
    return _across_datasets(list(dict.fromkeys(names)), joined, figure)


def _across_datasets(names: list[str], datasets: dict[str, dict[str, Scores]], figure: str) -> Table:
    """The paper's layout: a row for each method, and for each data set a column for each direction."""
    header, columns, best = [f"{FIGURE_NAMES[figure]}, %"], [list(map(title, names))], set()
    for rows in datasets.values():
        column, ways = [rows.get(name) for name in names], next(iter(rows.values())).directions
        for way in ways:
            best |= {(n, len(header)) for n in best_rows(column, way, figure)}
            header.append(arrow(way))
            columns.append([x.text(way, figure) if x else NOT_MEASURED for x in column])
        if len(ways) == 1:  # some protocols go one way only
            header.append("")
            columns.append([""] * len(names))
    return Table(header, list(map(list, zip(*columns, strict=True))), frozenset(best), tuple(datasets))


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
