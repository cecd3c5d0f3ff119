"""Rivals, variants and outside features, from params.yaml to the report and the saved results."""

import json

import numpy as np
import pytest
from safetensors.numpy import load_file

from fdrd.comparison.exchange import read_features
from fdrd.core.errors import UserError
from tests.browser import opened

WAY = "caricature_to_photo"


def test_each_row_is_a_cached_stage_and_reaches_the_report_and_the_results(project, tmp_path):
    project.run("fdrd", "exchange", shared := tmp_path / "shared")
    splits = json.loads((shared / "splits.json").read_text())
    assert len(np.load(shared / "crops.npy")) == len(splits["modality"])
    (shared / "mine").mkdir()
    np.save(
        shared / "mine/round-02.npy",
        load_file(project.root / "data/untuned/backbone.safetensors")["identity"].mean(1),
    )
    lists = {"variants": "[no-detail, lambda-2]", "external": "[mine]", "external_folder": shared}
    project.set({f"compare.{key}": value for key, value in lists.items()})
    assert project.repro("variant", "external") == [
        "check",
        "variant@no-detail",
        "variant@lambda-2",
        "external@mine",
    ]
    trained = [
        {run.info.run_name.split()[-1] for run in project.runs(f"variant@{x}")[1]}
        for x in ("no-detail", "lambda-2")
    ]
    assert [sorted(names - {"round-01", "round-02"}) for names in trained] == [
        ["evaluate"],
        ["evaluate", "stage2"],
    ]
    project.repro()
    project.set({"compare.methods": "[cosface]"})
    assert project.repro() == ["check", "compare@cosface", "report"]

    project.run("fdrd", "save", "fdrd")
    project.run("fdrd", "save", "--rows")
    results = {
        name: project.json(f"metrics/results/demo/{name}.json")
        for name in ("fdrd", "cosface", "lambda-2", "mine")
    }
    assert results["lambda-2"]["params"]["stage2.lambda"] == 2
    assert results["cosface"]["untuned"] == results["fdrd"]["untuned"]
    assert str(tmp_path) not in json.dumps(results)
    gap = results["mine"][WAY]["rank1"] - results["fdrd"][WAY]["rank1_rounds"][1]
    files = [f"metrics/results/demo/{name}.json" for name in ("mine", "fdrd")]
    said = project.run("fdrd", "difference", *files).stdout
    assert float(said.split()[1]) == pytest.approx(gap, abs=0.06)

    with opened(project.root / "data/report/index.html", width=360) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        names = page.locator("#comparison tbody th").all_inner_texts()
        assert "caricature → photo, 60 probes" in page.locator("#comparison thead").inner_text()
        assert "2 rounds, too few for an interval" in page.locator("#comparison tbody").inner_text()
        assert names == ["FDRD", "closed form", "untuned", "untuned gradients", "CosFace", "mine"]
        cell = page.locator("#comparison tbody tr").nth(4).locator("td").nth(1).inner_text()
        assert float(cell.split()[0]) == pytest.approx(results["cosface"][WAY]["rank1"], abs=0.06)
        assert page.locator("#variants tbody tr").count() == 3
        assert page.locator("img[src^='data:image/svg']").count() == 4 + 2 + 7
    assert "CosFace & 2 &" in (project.root / "data/report/comparison.tex").read_text()

    results["mine"]["splits"]["round-02"] = "another"
    (project.root / files[0]).write_text(json.dumps(results["mine"]))
    assert "same splits" in project.refuses("fdrd", "difference", *files)
    project.set({"split.seed": 1})
    assert "other data or splits" in project.refuses("dvc", "repro", "external")


def test_tuning_needs_the_dev_half_and_writes_the_best_rate(project):
    assert "fdrd preset dev" in project.refuses("fdrd", "tune")
    project.set({"stage1.epochs": 1, "stage2.epochs": 1, "experts.joined": [], "pretrain.epochs": 2}, "dev")
    project.repro("untuned", "split")
    said = project.run("fdrd", "tune", "arcface").stdout
    found = project.json("metrics/searches/demo.json")["arcface"]
    assert len(found) == 3
    assert f"rivals.arcface.lr={max(found, key=found.get)}" in said
    assert f"arcface:\n    lr: {max(found, key=found.get)}\n" in (project.root / "params.yaml").read_text()


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.ones((4, 8)), "each of the 5 crops"),
        (np.full((5, 8), np.nan), "NaN"),
        (np.array([{}] * 5), "numpy.save"),
    ],
)
def test_unusable_features_are_refused(array, message, tmp_path):
    np.save(tmp_path / "round-01.npy", array)
    with pytest.raises(UserError, match=message):
        read_features(tmp_path / "round-01.npy", 5)
