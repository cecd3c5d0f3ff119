"""Whether a first match of some probability is right that often."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from benchmarks.naming.collection import Answer, percent

EDGES = (0.05, 0.2, 0.4, 0.6, 0.8, 0.95)
Curve = list[dict[str, float]]


def curve(answers: list[Answer]) -> Curve:
    """Each caricature counts twice: with its person enrolled, and as a stranger."""
    asked = [x for x in answers if x.case[1] == "caricatures"]
    pairs = [(x.enrolled.matches[0].probability, x.is_first) for x in asked if x.enrolled]
    pairs += [(x.as_stranger.matches[0].probability, False) for x in asked if x.as_stranger]
    said, right = np.array(pairs).T
    places = np.digitize(said, EDGES)
    bins = (places == place for place in np.unique(places))
    return [{"said": percent(said[x]), "right": percent(right[x]), "answers": int(x.sum())} for x in bins]


def draw(curves: dict[str, Curve], file: Path) -> None:
    axes = (figure := Figure(figsize=(4, 4), layout="constrained")).subplots()
    axes.plot([0, 100], [0, 100], color="grey", linestyle=":")
    for name, points in curves.items():
        axes.plot([x["said"] for x in points], [x["right"] for x in points], marker="o", label=name)
    axes.set(xlabel="probability of the first match, %", ylabel="first matches that were right, %")
    axes.legend()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fdrd"}):
        figure.savefig(file, metadata={"Date": None})
