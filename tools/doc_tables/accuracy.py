"""The docs' tables of the default recipe."""

from pathlib import Path
from typing import Any

from fdrd.core.files import read_json
from fdrd.reporting.comparing import Scores, difference_text
from fdrd.reporting.formats import markdown
from fdrd.reporting.published import published

WAYS = {"caricature_to_photo": "caricature → photo", "photo_to_caricature": "photo → caricature"}
LABELS = {
    "untuned": "Inception-ResNet, untuned",
    "untuned_w600k_mbf": "InsightFace's `w600k_mbf`, untuned",
    "untuned_siglip2": "SigLIP 2, untuned",
    "closed_form": "all three, in closed form",
    "model": "**the default: all three, after FDRD**",
}
FIGURES = {"rank1": "Rank-1", "rank5": "Rank-5", "map": "mAP", "auc": "AUC", "vr_at_far_01": "VR at 0.1%"}
WITHOUT = {  # result -> label, and the experts in it
    "without-siglip": ("without SigLIP 2", ("backbone", "w600k_mbf")),
    "without-insightface": ("without `w600k_mbf`", ("backbone", "siglip2")),
    "without-backbone": ("without Inception-ResNet", ("w600k_mbf", "siglip2")),
    "backbone-alone": ("Inception-ResNet alone", ("backbone",)),
}


def _file(metrics: Path, name: str = "default", dataset: str = "cavi") -> Path:
    return metrics / f"results/{dataset}/{name}.json"


def _default(metrics: Path) -> dict[str, Any]:
    result = read_json(_file(metrics))
    return dict(result, model=result)


def _rank1(scores: Scores) -> list[str]:
    return [scores.text(way) for way in scores.directions]


def headline(metrics: Path) -> str:
    rows = [["FDRD as published", *published("fdrd", "cavi").split(" / ")]]
    shown = (row for row in LABELS if row != "untuned_siglip2")
    rows += [[LABELS[row], *_rank1(Scores.of_result(_file(metrics), row))] for row in shown]
    return markdown(["Rank-1, %", *WAYS.values()], rows)


def figures(metrics: Path) -> str:
    rows = []
    for way, arrow in WAYS.items():
        for row, label in LABELS.items():
            scores = Scores.of_result(_file(metrics), row)
            gain = difference_text(Scores.of_result(_file(metrics)), scores, way) if row != "model" else ""
            rows.append([arrow, label, *(scores.text(way, name) for name in FIGURES), gain])
    return markdown(["probe → gallery", "features", *FIGURES.values(), "the default's gain in Rank-1"], rows)


def experts(metrics: Path) -> str:
    costs, default = read_json(metrics / "experts.json")["experts"], Scores.of_result(_file(metrics))
    rows = []
    for name, (label, used) in ({"default": ("the default", tuple(costs))} | WITHOUT).items():
        scores = Scores.of_result(_file(metrics, name))
        change = [difference_text(scores, default, way) if name != "default" else "" for way in WAYS]
        cost = (sum(costs[expert][key] for expert in used) for key in ("ms_a_face", "megabytes"))
        rows.append([label, *_rank1(scores), *change, *cost])
    changes = (f"difference, {arrow}" for arrow in WAYS.values())
    return markdown(["Rank-1, %", *WAYS.values(), *changes, "ms a face", "MB"], rows)


def groups(metrics: Path) -> str:
    result = _default(metrics)
    groups = ("inside_dev_half", "outside_dev_half")
    rows = (
        [
            label,
            *(" / ".join(f"{result[row][way][f'rank1_{x}']:.1f}" for way in WAYS) for x in groups),
            " / ".join(_rank1(Scores.of_result(_file(metrics, dataset="cufs"), row))),
        ]
        for row, label in LABELS.items()
    )
    return markdown(["Rank-1, %", "CaVI, dev half", "CaVI, other half", "CUFS's students"], rows)


def run(metrics: Path) -> str:
    result = _default(metrics)
    params, counts, (part,) = result["params"], result["counts"], result["parts"]
    pictures = ", ".join(f"{n:,} {name}s" for name, n in counts["pictures"].items())
    found = ", ".join(f"{result['alignment'][x]['found_percent']}% of {x}s" for x in counts["pictures"])
    epochs = f"{params['stage1.epochs']} + {params['stage2.epochs']} epochs"
    seconds = sum(stage["seconds"] for stage in part["stages"].values())
    rows = [
        ["data", f"{counts['people']} people; {pictures}"],
        ["faces found", found],
        ["schedule", f"{epochs}, with {params['trunk.cached']} of the backbone's 13 blocks cached"],
        *([f"{name} weights", f"SHA-256 `{value[:12]}`"] for name, value in result["weights"].items()),
        ["hardware", part["hardware"]],
        ["the stages of ten rounds, from the pictures", f"{seconds / 60:.0f} minutes"],
        ["of that, ten rounds in closed form", f"{part['stages']['baselines']['seconds']:.0f} seconds"],
    ]
    return markdown(["", "this run"], rows)


def thresholds(metrics: Path) -> str:
    rates = _default(metrics)["final_model"]["calibration"]["rates_on_other_people"]
    rows = (
        [way.replace("_to_", " → "), *(f"{x:.2f}%" for x in found.values())] for way, found in rates.items()
    )
    asked = ["`verify`, set for 1%", "`verify`, set for 0.1%", "`identify`, set for 1%"]
    return markdown(["probe → other side", *asked], rows)


def new_people(metrics: Path) -> str:
    accuracy = _default(metrics)["final_model"]["accuracy"]
    rows = (
        [
            label,
            *(
                f"{accuracy.get(row, accuracy['tuned'])[way][x]:.1f}"
                for way in WAYS
                for x in ("rank1", "vr_at_far_01")
            ),
        ]
        for row, label in LABELS.items()
    )
    header = (text for arrow in WAYS.values() for text in (f"{arrow}, Rank-1", "VR at 0.1%"))
    told = (
        f"\n{accuracy['people_probed']} people. The bundle told caricature from photo rightly in "
        f"{accuracy['modality_told_right']}% of their pictures.\n"
    )
    return markdown(["", *header], rows) + told


TABLES = (headline, figures, experts, groups, run, thresholds, new_people)
