"""A table of text as Markdown and as LaTeX."""

import re
from collections.abc import Callable, Iterable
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
    best: frozenset[tuple[int, int]] = frozenset()  # the (row, column) of each cell to set in bold
    groups: tuple[str, ...] = ()  # headings, each over an equal share of the columns after the first

    @property
    def _span(self) -> int:
        return (len(self.header) - 1) // len(self.groups)

    def _body(self, escaped: Callable[[str], str], bold: str) -> list[list[str]]:
        return [
            [
                bold % escaped(x) if (row, column) in self.best else escaped(x)
                for column, x in enumerate(cells)
            ]
            for row, cells in enumerate(self.rows)
        ]

    def markdown(self) -> str:
        corner, *columns = self.header
        if self.groups:
            columns = [f"{self.groups[n // self._span]}, {x}" for n, x in enumerate(columns)]
        return markdown(map(_as_markdown, [corner, *columns]), self._body(_as_markdown, "**%s**"))

    def latex(self) -> str:
        """For the package booktabs."""
        head = [list(map(_as_latex, self.header))]
        if self.groups:
            head.insert(
                0, ["", *(rf"\multicolumn{{{self._span}}}{{c}}{{{_as_latex(x)}}}" for x in self.groups)]
            )
        above, below = (
            [" & ".join(cells) + r" \\" for cells in part]
            for part in (head, self._body(_as_latex, r"\textbf{%s}"))
        )
        begin = rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}"
        return "\n".join(
            [begin, r"\toprule", *above, r"\midrule", *below, r"\bottomrule", r"\end{tabular}", ""]
        )


def _as_markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<\[&~$])", r"\\\1", " ".join(text.split()))


def _as_latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
