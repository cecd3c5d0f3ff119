"""The docs' tables of the default recipe on CaVI."""

from pathlib import Path
from typing import Any

from fdrd.core.files import read_json
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import published

WAYS = {"caricature_to_photo": "caricature → photo", "photo_to_caricature": "photo → caricature"}
LABELS = {
    "untuned": "untuned backbone",
    "closed_form": "closed form: untuned, post-processed",
    "model": "**FDRD, here**",
}
FIGURES = {
    "rank1": "Rank-1",
    "rank5": "Rank-5",
    "rank10": "Rank-10",
    "map": "mAP",
    "auc": "AUC",
    "vr_at_far_1": "VR at 1%",
    "vr_at_far_01": "VR at 0.1%",
}


def _cavi(metrics: Path) -> dict[str, Any]:
    result = read_json(metrics / "results/cavi/fdrd.json")
    return dict(result, model=result)


def _spread(figures: dict[str, float], name: str) -> str:
    return f"{figures[name]:.1f} ± {figures[f'{name}_std']:.1f}"


def headline(metrics: Path) -> str:
    result = _cavi(metrics)
    ours = ([label, *(_spread(result[row][way], "rank1") for way in WAYS)] for row, label in LABELS.items())
    return markdown(
        ["Rank-1, %", *WAYS.values()], [["FDRD as published", *published("fdrd", "cavi").split(" / ")], *ours]
    )


def figures(metrics: Path) -> str:
    result = _cavi(metrics)
    rows = (
        [arrow, label, *(_spread(result[row][way], name) for name in FIGURES)]
        for way, arrow in WAYS.items()
        for row, label in LABELS.items()
    )
    return markdown(["probe → gallery", "features", *FIGURES.values()], rows)


def gains(metrics: Path) -> str:
    result = _cavi(metrics)
    rows = (
        [
            LABELS[row],
            *(
                "{mean:+.1f} ({low:+.1f} to {high:+.1f})".format(**result[way]["gain_over"][row])
                for way in WAYS
            ),
        ]
        for row in ("untuned", "closed_form")
    )
    return markdown(["FDRD's gain in Rank-1 over", *WAYS.values()], rows)


def groups(metrics: Path) -> str:
    result = _cavi(metrics)
    names = {
        "inside_dev_half": "in the half used for tuning",
        "outside_dev_half": "in the other half",
        "inside_casia": "whose names are in CASIA-WebFace",
        "outside_casia": "whose names are not",
    }
    rows = (
        [label, *(" / ".join(f"{result[row][way][f'rank1_{group}']:.1f}" for way in WAYS) for row in LABELS)]
        for group, label in names.items()
    )
    return markdown(["probes of people", *LABELS.values()], rows)


def run(metrics: Path) -> str:
    result = _cavi(metrics)
    params, counts = result["params"], result["counts"]
    rows = [
        [
            "data",
            f"{counts['people']} people; " + ", ".join(f"{n:,} {m}s" for m, n in counts["pictures"].items()),
        ],
        [
            "faces found",
            ", ".join(f"{result['alignment'][m]['found_percent']}% of {m}s" for m in counts["pictures"]),
        ],
        [
            "schedule",
            f"{params['stage1.epochs']} + {params['stage2.epochs']} epochs, "
            f"{params['model.frozen']} of 13 blocks frozen",
        ],
        *([f"{name} weights", f"SHA-256 `{value[:12]}`"] for name, value in result["weights"].items()),
    ]
    for part in result["parts"]:
        seconds = part["wall_seconds"]
        scored = (part["stages"]["evaluate"] or part)["commit"]
        commits = f"trained at commit `{part['commit'][:8]}` and scored at `{scored[:8]}`"
        wall = seconds if isinstance(seconds, str) else f"{seconds / 60:.0f} minutes"
        rows.append([f"{len(part['rounds'])} rounds", f"{commits}; {part['hardware']}; {wall}"])
    return markdown(["", "this run"], rows)


def thresholds(metrics: Path) -> str:
    rates = _cavi(metrics)["final_model"]["calibration"]["rates_on_other_people"]
    header = [
        "probe → other side",
        "`verify`, set for 1%",
        "`verify`, set for 0.1%",
        "`identify`, set for 1%",
    ]
    return markdown(
        header,
        (
            [way.replace("_to_", " → "), *(f"{x:.2f}%" for x in found.values())]
            for way, found in rates.items()
        ),
    )


def new_people(metrics: Path) -> str:
    accuracy = _cavi(metrics)["final_model"]["accuracy"]
    rows = (
        [
            arrow,
            label,
            *(f"{(accuracy if row == 'model' else accuracy[row])[way][name]:.1f}" for name in FIGURES),
        ]
        for way, arrow in WAYS.items()
        for row, label in LABELS.items()
        if row != "closed_form"
    )
    told = (
        f"\n{accuracy['people_probed']} people. The model told caricature from photo rightly in "
        f"{accuracy['modality_told_right']}% of their pictures.\n"
    )
    return markdown(["probe → gallery", "features", *FIGURES.values()], rows) + told


TABLES = (headline, figures, gains, groups, run, thresholds, new_people)
