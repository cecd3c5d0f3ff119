"""Other experts, backbones and methods, from params.yaml to a row and a bundle."""

import json
from contextlib import chdir

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import load_file

from fdrd import Recognizer
from fdrd.core import layout
from fdrd.core.files import sha256
from fdrd.core.packed import Packed
from fdrd.core.params import read_params
from fdrd.datasets.demo import draw
from fdrd.model.network_files import load_network
from fdrd.model.scoring import Scorer
from fdrd.protocols.folds import load_folds
from fdrd.training.data import TrainingData
from tests.graphs import write_recogniser
from tests.models import features_of

WAY = "caricature_to_photo"


def test_a_new_expert_trains_nothing_again_and_joins_a_bundle_that_needs_no_torch(project, tmp_path):
    write_recogniser(tmp_path / "w600k_mbf.onnx")
    changes = {"experts.joined": "[gradients, w600k_mbf]", "post.experts.gradients.weight": 0}
    project.set(changes | {"bundle.tuned_from": 10_000})
    ran = project.repro("bundle", env={"FDRD_WEIGHTS": str(tmp_path)})
    assert ran == ["check", "expert@w600k_mbf", "features@w600k_mbf", "baselines", "evaluate", "bundle"]
    assert project.json("metrics/summary.json")["untuned_w600k_mbf"][WAY]["probes"] == 60

    card, final = project.json("models/final/card.json"), project.json("metrics/final.json")
    assert (card["format_version"], list(card["other_crops"])) == (2, ["crops_w600k_mbf"])
    assert card["experts"]["w600k_mbf"]["sha256"] == sha256(tmp_path / "w600k_mbf.onnx")
    assert [("InsightFace" in x, "SigLIP" in x) for x in card["terms"][1:]] == [(True, False)]
    assert str(tmp_path) not in json.dumps(card)
    assert not card["training"]["tuned"]
    assert final["accuracy"][WAY] == final["accuracy"]["closed_form"][WAY]
    bundled = load_file(project.root / "models/final/weights.safetensors")
    assert {key.split(".")[1] for key in bundled if key.startswith("network.")} == {"body", "embedding"}
    program = (
        "import sys; from fdrd import Recognizer; from fdrd.datasets.demo import draw\n"
        "found = Recognizer('models/final', demo=True).verify(draw(1, 'photo', 0), draw(1, 'photo', 1))\n"
        "print(found.same, 'torch' in sys.modules)"
    )
    assert project.run("python", "-c", program).stdout.split() == ["True", "False"]


def test_another_backbone_is_a_row_and_the_frozen_experts_are_not_run_again(project, tmp_path):
    write_recogniser(file := tmp_path / "mine.onnx")
    variant = {
        "align": {"size": 48, "margin": 0, "template": True},
        "pretrain": {"backbone": "insightface", "mode": "load", "weights": str(file)},
        "model": {"width": 32},
        "stage1": {"epochs": 1},
        "stage2": {"epochs": 1},
    }
    (project.root / "presets/variants/mine.yaml").write_text(json.dumps(variant))
    project.set({"compare.variants": "[mine]"})
    assert project.repro("variant") == ["check", "variant@mine"]
    assert len(list(project.root.glob(".fdrd/timings/features-*"))) == 1
    project.run("fdrd", "save", "--rows")
    result, main = project.json("metrics/results/demo/mine.json"), project.json("metrics/summary.json")
    assert result["weights"]["backbone"] == sha256(file)
    assert result["untuned_gradients"][WAY]["auc"] == main["untuned_gradients"][WAY]["auc"]
    assert result["untuned"][WAY]["auc"] != main["untuned"][WAY]["auc"]
    assert result[WAY]["auc"] > result["untuned"][WAY]["auc"]
    assert str(tmp_path) not in json.dumps(result)


def test_instance_norm_reaches_the_model_and_its_bundle_but_not_the_untuned_row(project):
    before = project.json("metrics/summary.json")
    project.set({"trunk.instance_norm": 0.5, "trunk.cached": 1, "stage1.epochs": 1, "stage2.epochs": 1})
    assert "pretrain" not in project.repro("evaluate", "bundle")
    after = project.json("metrics/summary.json")
    assert after["untuned"][WAY]["auc"] == pytest.approx(before["untuned"][WAY]["auc"], abs=0.02)
    assert after["closed_form"][WAY] != before["closed_form"][WAY]

    with chdir(project.root):
        data, (fold,) = TrainingData.of(read_params()), load_folds(layout.FINAL_FOLD)
        network = load_network(layout.FINAL_WEIGHTS / "final.safetensors", data.backbone, data.size, 1)
        features = features_of(network, data, ["gradients"])
        expected = Scorer(read_params(), data.manifest).adapted(features, fold)
        photos = np.flatnonzero(data.manifest.modality)[:20]
        pictures = [Packed(layout.PICTURES)[row] for row in photos]
        found = Recognizer("models/final", demo=True).embed(pictures, modality="photo").results
    assert min(x.features @ y for x, y in zip(found, expected[photos], strict=True)) > 0.99


def test_the_closed_form_is_a_method_and_one_expert_keeps_the_first_format(project):
    project.set({"experts.joined": []}, "closed-form")
    project.set({"pretrain.epochs": 2, "data.demo_people": 30, "data.demo_pictures": 4, "split.rounds": 2})
    assert {"pretrain", "stage1", "stage2"}.isdisjoint(project.repro())
    summary = project.json("metrics/summary.json")
    assert summary[WAY] == summary["closed_form"][WAY]
    recognizer = Recognizer(project.root / "models/final", demo=True)
    graph = onnxruntime.InferenceSession(project.root / "models/final/recognizer.onnx")
    assert (recognizer.card.format_version, [x.name for x in graph.get_inputs()]) == (
        1,
        ["crops", "modality"],
    )
    assert recognizer.verify(draw(1, "photo", 0), draw(1, "photo", 0)).score == pytest.approx(1)
