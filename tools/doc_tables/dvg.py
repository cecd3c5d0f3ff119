"""The tables in docs/dvg.md."""

import re
from collections import defaultdict
from pathlib import Path

from fdrd.core.files import read_json
from fdrd.reporting.comparing import Scores, arrow, difference_text
from fdrd.reporting.formats import markdown

PLAIN, TARGET = "fine-tuned, no generated pairs", "vr_at_far_01"
FIGURES = {"rank1": "Rank-1", "vr_at_far_1": "VR at 1%", TARGET: "VR at 0.1%", "vr_at_far_001": "VR at 0.01%"}
ROWS = {  # label -> result, and whose features in it
    "untuned": ("dvg", "untuned"),
    "closed form": ("dvg", "closed_form"),
    PLAIN: ("dvg-no-pairs", "model"),
    "DVG": ("dvg", "model"),
    "DVG, pairs shuffled": ("dvg-shuffled", "model"),
}
SETS = {"cufs": "CUFS", "cavi": "CaVI"}


def _accuracy(folder: Path, wanted: dict[str, tuple[str, str]]) -> str:
    rows = {label: Scores.of_result(folder / f"{name}.json", key) for label, (name, key) in wanted.items()}
    plain = rows[PLAIN]
    way = plain.directions[0]
    return markdown(
        [arrow(way), *FIGURES.values(), "difference at 0.1%"],
        (
            [
                label,
                *(row.text(way, x) for x in FIGURES),
                "" if row is plain else difference_text(row, plain, way, TARGET),
            ]
            for label, row in rows.items()
        ),
    )


def dvg_cufs(metrics: Path) -> str:
    return _accuracy(metrics / "results/cufs", ROWS | {"DVG, contrast instead": ("dvg-contrast", "model")})


def dvg_cavi(metrics: Path) -> str:
    alike = {
        "DVG from alike pairs": ("dvg-caricatures", "model"),
        "DVG from alike pairs, shuffled": ("dvg-caricatures-shuffled", "model"),
        "DVG from alike pairs, contrast instead": ("dvg-caricatures-contrast", "model"),
    }
    return _accuracy(metrics / "results/cavi", ROWS | alike)


def dvg_bare(metrics: Path) -> str:
    rows = {
        "untuned": ("dvg-bare", "untuned"),
        PLAIN: ("dvg-bare-no-pairs", "model"),
        "DVG": ("dvg-bare", "model"),
        "DVG, pairs shuffled": ("dvg-bare-shuffled", "model"),
        "DVG, `pair_weight=1`": ("dvg-bare-heavy", "model"),
    }
    return _accuracy(metrics / "results/cufs", rows)


def dvg_people(metrics: Path) -> str:
    rows = []
    for dataset, title in SETS.items():
        files = (metrics / "results" / dataset).glob("dvg-no-pairs*.json")
        for people, file in sorted((read_json(file)["params"]["split.train_people"], file) for file in files):
            scored = (Scores.of_result(file, key) for key in ("untuned", "closed_form", "model"))
            rows.append([title, people, *(row.text(row.directions[0], TARGET) for row in scored)])
    return markdown(["VR at 0.1%", "people who train", "untuned", "closed form", PLAIN], rows)


def generator(metrics: Path) -> str:
    runs = {"CUFS": "cufs/dvg", "CaVI": "cavi/dvg", "CaVI, alike pairs": "cavi/dvg-caricatures"}
    rows = defaultdict(list)
    for run in runs.values():
        for key, x in read_json(metrics / f"results/{run}.json")["generator"].items():
            rows[re.sub("^(sketch|caricature)/", "drawing/", key)].append(f"{x:.2f}")
    return markdown(["measure", *runs], ([f"`{key}`", *cells] for key, cells in rows.items()))


def dvg_terms(metrics: Path) -> str:
    folder, measures = (
        metrics / "results/demo",
        ("within_pairs", "across_pairs", "photo/diversity", "photo/frechet"),
    )
    whole, untuned = (Scores.of_result(folder / "dvg.json", key) for key in ("model", "untuned"))
    way = whole.directions[0]

    def cells(label: str, row: Scores, found: dict[str, float]) -> list[str]:
        difference = "" if row is whole else difference_text(row, whole, way, TARGET)
        return [
            label,
            row.text(way, TARGET),
            difference,
            *(f"{found[x]:.2f}" if found else "" for x in measures),
        ]

    rows = [
        cells("untuned", untuned, {}),
        cells(PLAIN, Scores.of_result(folder / "dvg-no-pairs.json"), {}),
        cells("DVG", whole, read_json(folder / "dvg.json")["generator"]),
    ]
    for file in sorted(folder.glob("dvg-without-*.json")):
        term = file.stem.removeprefix("dvg-without-")
        rows.append(cells(f"without `{term}`", Scores.of_result(file), read_json(file)["generator"]))
    return markdown([arrow(way), FIGURES[TARGET], "difference from DVG", *(f"`{x}`" for x in measures)], rows)


TABLES = (dvg_cufs, dvg_cavi, dvg_bare, dvg_people, generator, dvg_terms)
