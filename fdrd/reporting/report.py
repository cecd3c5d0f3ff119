"""One page about a run and the rows beside it, with its tables and charts as files too."""

import base64
import io
from collections import Counter
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from fdrd.core import layout
from fdrd.core.arrays import RowFile
from fdrd.core.files import read_json
from fdrd.core.manifest import Manifest
from fdrd.evaluation.metrics import CMC_RANKS, ROC_FARS
from fdrd.reporting.charts import curves
from fdrd.reporting.comparing import Scores, arrow, baselines_of, comparison
from fdrd.reporting.formats import Table
from fdrd.reporting.published import title
from fdrd.reporting.training import decomposition_table, learning_charts
from fdrd.reporting.tsne import tsne_views

RIVALS_DRAWN, HARDEST, DOUBTFUL = 3, 10, 12


def write_report(folder: Path, params: dict[str, Any]) -> None:
    manifest, scores = Manifest.load(layout.LABELS), read_json(layout.SCORES)
    (method,) = (name for names in params["method"].values() for name in names)
    compare, model = params["compare"], Scores.of_scores(scores)
    baselines = {label: Scores.of_scores(scores, row) for row, label in baselines_of(model.beside).items()}
    main = {method: model} | baselines
    rivals, variants = (
        {name: Scores.of_scores(read_json(layout.SCORED / f"row-{name}.json")) for name in names}
        for names in (compare["methods"] + compare["external"], compare["variants"])
    )
    tables = _data_tables(manifest)
    charts = {"accuracy": {}, "losses": _loss_charts(), "views": tsne_views(layout.VIEWS, manifest)}
    training = read_json(file) if (file := layout.VIEWS / "training.json").exists() else {}
    charts["learning"] = learning_charts(training.get("rank1_by_epoch", {}))
    if training.get("decomposition"):
        tables["decomposition"] = decomposition_table({"%": training["decomposition"]})
    if scores["rounds"]:
        protocol = (*params["split"].values(), *params["data"].values())
        dataset = manifest.dataset if set(protocol) == {"unpaired", "none", "all", 0} else ""  # the paper's
        tables["comparison"] = comparison(main | rivals, model, dataset)
        tables["verification"] = comparison(main | rivals, model, figure="vr_at_far_01")
        if variants:
            tables["variants"] = comparison({method: model} | variants, model, dataset)
        tables["hardest"] = _hardest(model)
        charts["accuracy"] = _accuracy_charts(main, rivals)

    for name, table in tables.items():
        (folder / f"{name}.md").write_text(table.markdown(), "utf-8", "replace")
        (folder / f"{name}.tex").write_text(table.latex(), "utf-8", "replace")
    for group in charts.values():
        for name, svg in group.items():
            (folder / f"{name}.svg").write_bytes(svg)
    crops, faces = RowFile(layout.CROPS / "crops.npy"), read_json(layout.FACES / "faces.json")
    confidence = np.array([face["score"] if face else 0 for face in faces.values()])
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    page = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        method=title(method),
        manifest=manifest,
        params=params,
        terms=read_json(layout.LABELS / "about.json")["terms"],
        tables=tables,
        charts=charts,
        matches=read_json(layout.SCORED / "matches.json"),
        doubtful={int(row): confidence[row] for row in np.argsort(confidence, kind="stable")[:DOUBTFUL]},
        sheets=[file.read_bytes() for file in sorted(layout.VIEWS.glob("samples-*.jpg"))[:3]],
        crop=lambda row: _jpeg(crops[np.array([row])][0]),
        inline=lambda kind, content: f"data:image/{kind};base64,{base64.b64encode(content).decode()}",
        arrow=arrow,
    )
    (folder / "index.html").write_text(page, "utf-8", "replace")


def _accuracy_charts(main: dict[str, Scores], rivals: dict[str, Scores]) -> dict[str, bytes]:
    charts = {}
    for number, way in enumerate(next(iter(main.values())).directions, 1):
        best = sorted(rivals, key=lambda name: -np.mean(rivals[name].values(way, "rank1")))[:RIVALS_DRAWN]
        rows = main | {name: rivals[name] for name in best}
        cmc, roc = (
            {title(name): np.mean(row.values(way, x), axis=0) for name, row in rows.items()}
            for x in ("cmc", "roc")
        )
        ranks = range(1, CMC_RANKS + 1)
        charts[f"cmc-{number}"] = curves(
            arrow(way), cmc, ranks, xlabel="rank", ylabel="identified, %", xticks=[1, 5, 10, 15, 20]
        )
        charts[f"roc-{number}"] = curves(
            arrow(way),
            roc,
            (100 * ROC_FARS).tolist(),
            xlabel="false accepts, %",
            ylabel="verified, %",
            xscale="log",
        )
    return charts


def _loss_charts() -> dict[str, bytes]:
    axes = {"xlabel": "steps taken, %", "ylabel": "size of the weighted term", "yscale": "log"}
    return {
        f"losses-{name.replace(' ', '')}": curves(
            name, {term: np.abs(y).clip(1e-4) for term, y in terms.items()}, None, **axes
        )
        for name, terms in read_json(layout.VIEWS / "losses.json").items()
        if terms
    }


def _hardest(row: Scores) -> Table:
    right, probes = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for way in row.directions:
        for hits in row.values(way, "hits"):
            right.update({(name, way): counts[0] for name, counts in hits.items()})
            probes.update({(name, way): counts[1] for name, counts in hits.items()})
    # A prior of one hit in two keeps people with a single probe from filling the list.
    order = sorted(+probes, key=lambda key: ((right[key] + 1) / (probes[key] + 2), key))[:HARDEST]
    cells = (
        [key[0], arrow(key[1]), f"{100 * right[key] / probes[key]:.0f}", str(probes[key])] for key in order
    )
    return Table(["person", "direction", "Rank-1, %", "probes, all rounds"], list(cells))


def _data_tables(manifest: Manifest) -> dict[str, Table]:
    data, found = (read_json(layout.METRICS / f"{name}.json") for name in ("data", "align"))
    aligned = [
        [
            name,
            f"{data['pictures'][name]:,}",
            f"{found[name]['found_percent']}",
            str(found[name]["fallback_crops"]),
        ]
        for name in manifest.modalities
    ]
    cleaned = [[what.replace("_", " "), f"{count:,}"] for what, count in data["cleaned"].items()]
    tables = {
        "alignment": Table(["modality", "pictures", "face found, %", "used whole"], aligned),
        "cleaning": Table(["cleaning", "files"], cleaned or [["nothing was left out", "0"]]),
    }
    if (file := layout.VIEWS / "generator.json").exists():
        measures = [
            [name.replace("_", " ").replace("/", ": "), f"{x:.3f}"] for name, x in read_json(file).items()
        ]
        tables["generator"] = Table(["measure", "mean of rounds"], measures)
    return tables


def _jpeg(pixels: Any) -> bytes:
    Image.fromarray(pixels).save(encoded := io.BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()
