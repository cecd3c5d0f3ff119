"""A table of text as Markdown and as LaTeX."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "→": r"$\rightarrow$",
    **{character: f"{{{character}}}" for character in "[*"},  # either could be read as a part of \\
    **{character: f"\\{character}" for character in "&%$#_{}"},
}


def markdown(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """The cells are Markdown already."""
    names, *body = ([str(cell) for cell in row] for row in chain([header], rows))
    return "".join(f"| {' | '.join(row)} |\n" for row in (names, ["---"] * len(names), *body))


@dataclass(frozen=True)
class Table:
    """Its cells are plain text, and stay so in every format."""

    header: list[str]
    rows: list[list[str]]

    def _cells(self) -> list[list[str]]:
        return [[" ".join(cell.split()) for cell in row] for row in (self.header, *self.rows)]

    def markdown(self) -> str:
        header, *rows = (
            [re.sub(r"([\\`*_|<\[&~$])", r"\\\1", cell) for cell in row] for row in self._cells()
        )
        return markdown(header, rows)

    def latex(self) -> str:
        """For the package booktabs."""
        header, *rows = (
            " & ".join(x.translate(str.maketrans(_LATEX)) for x in row) + r" \\" for row in self._cells()
        )
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        return "\n".join(
            [begin, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
        )
