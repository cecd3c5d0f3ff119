"""The table in docs/dvg.md."""

from pathlib import Path

from fdrd.reporting.comparing import Scores
from fdrd.reporting.formats import markdown

ROWS = {  # label -> result, and whose features in it
    "untuned": ("dvg", "untuned"),
    "closed form": ("dvg", "closed_form"),
    "fine-tuned, no generated pairs": ("dvg-no-pairs", "model"),
    "DVG": ("dvg", "model"),
    "DVG, pairs shuffled": ("dvg-shuffled", "model"),
}
SETS = {"cufs": "CUFS, sketch → photo; 88 people train", "cavi": "CaVI, caricature → photo; 20 train"}


def dvg(metrics: Path) -> str:
    def cell(dataset: str, name: str, features: str) -> str:
        scores = Scores.of_result(metrics / f"results/{dataset}/{name}.json", features)
        return " / ".join(scores.text(scores.directions[0], x) for x in ("rank1", "vr_at_far_01"))

    rows = ([label, *(cell(dataset, *source) for dataset in SETS)] for label, source in ROWS.items())
    return markdown(["", *SETS.values()], rows)


TABLES = (dvg,)
