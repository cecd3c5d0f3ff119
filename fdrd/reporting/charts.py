"""Charts as SVG. Series differ in dashes and markers as well as in colour."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

# Okabe and Ito's colours, less their yellow, which is faint on white.
COLOURS = ("#0072b2", "#d55e00", "#000000", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MARKERS = "os^DvP<X>*h"
DASHES = ("-", "--", ":", "-.")
STYLE: Any = {
    "svg.hashsalt": "fdrd",  # or every run would give other bytes
    "text.parse_math": False,
    "font.size": 10,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


@contextmanager
def _chart(svg: io.BytesIO, title: str) -> Iterator[Axes]:
    """As wide as a phone, with the legend under the axes."""
    with matplotlib.rc_context(STYLE):
        figure = Figure((4, 3.8), layout="constrained")
        yield figure.add_subplot(title=title)
        figure.legend(loc="outside lower center", ncols=2)
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})


def curves(title: str, series: dict[str, Any], x: Sequence[float] | None, **settings: Any) -> bytes:
    """`settings` are those of matplotlib's `Axes.set`. With no `x`, it runs from 0 to 100."""
    with _chart(svg := io.BytesIO(), title) as axes:
        for n, (name, y) in enumerate(series.items()):
            places = np.linspace(0, 100, len(y) + 1)[1:] if x is None else x
            style: Any = {"color": COLOURS[n % len(COLOURS)], "linestyle": DASHES[n % len(DASHES)]}
            axes.plot(
                places,
                y,
                label=f" {name}",
                marker=MARKERS[n % len(MARKERS)],
                markersize=4,
                markevery=max(1, len(y) // 6),
                **style,
            )
        axes.set(**settings)
        axes.grid(alpha=0.25)
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() != "linear":
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
    return svg.getvalue()


def cloud(
    title: str, points: NDArray[Any], shape: NDArray[Any], hollow: NDArray[Any], kinds: Sequence[str]
) -> bytes:
    """Each value of `shape` has a marker and a colour. `kinds` names the filled points and the hollow."""
    with _chart(svg := io.BytesIO(), title) as axes:
        for n, value in enumerate(np.unique(shape)):
            colour, marker = COLOURS[n % len(COLOURS)], MARKERS[n % len(MARKERS)]
            for empty in (False, True):
                chosen = points[(shape == value) & (hollow == empty)]
                axes.plot(
                    *chosen.T, marker, color=colour, markersize=5, fillstyle="none" if empty else "full"
                )
        for kind, fill in zip(kinds, ("full", "none"), strict=True):
            axes.plot([], [], "o", color="#555555", fillstyle=fill, label=f" {kind}")
        axes.set(xticks=[], yticks=[])
    return svg.getvalue()
