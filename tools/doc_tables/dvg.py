"""The tables in docs/dvg.md."""

from pathlib import Path

from fdrd.reporting.comparing import Scores, arrow, difference_text
from fdrd.reporting.formats import markdown

ROWS = {  # label -> result, and whose features in it
    "untuned": ("dvg", "untuned"),
    "closed form": ("dvg", "closed_form"),
    "fine-tuned, no generated pairs": ("dvg-no-pairs", "model"),
    "DVG": ("dvg", "model"),
    "DVG, pairs shuffled": ("dvg-shuffled", "model"),
}
SETS = {"cufs": "CUFS, sketch → photo; 88 people train", "cavi": "CaVI, caricature → photo; 20 train"}
NEW_PEOPLE = {  # label -> the end of a result's name, and whose features in it
    "untuned": ("", "untuned"),
    "closed form": ("", "closed_form"),
    "fine-tuned, no generated pairs": ("-no-pairs", "model"),
    "**new people, in the loss and the whitening**": ("", "model"),
    "the same, in the whitening alone": ("-whitening-only", "model"),
    "the same as in bold, pairs shuffled": ("-shuffled", "model"),
    "three experts, closed form": ("-joined", "closed_form"),
    "three experts, new people": ("-joined", "model"),
}


def dvg(metrics: Path) -> str:
    def cell(dataset: str, name: str, features: str) -> str:
        scores = Scores.of_result(metrics / f"results/{dataset}/{name}.json", features)
        return " / ".join(scores.text(scores.directions[0], x) for x in ("rank1", "vr_at_far_01"))

    rows = ([label, *(cell(dataset, *source) for dataset in SETS)] for label, source in ROWS.items())
    return markdown(["", *SETS.values()], rows)


def dvg_new_people(metrics: Path) -> str:
    rows = []
    for label, (ending, features) in NEW_PEOPLE.items():
        file = metrics / f"results/cufs/new-people{ending}.json"
        scores, closed_form = (Scores.of_result(file, x) for x in (features, "closed_form"))
        first, second = scores.directions
        rows.append([label])
        for way, figure in ((first, "rank1"), (second, "rank1"), (first, "vr_at_far_01")):
            gain = f", {difference_text(scores, closed_form, way, figure)}" if features == "model" else ""
            rows[-1].append(scores.text(way, figure).split()[0] + gain)
    return markdown(["", f"Rank-1, {arrow(first)}", f"Rank-1, {arrow(second)}", "VR at 0.1%"], rows)


TABLES = (dvg, dvg_new_people)
