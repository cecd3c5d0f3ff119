from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import assigned
from fdrd.evaluation.rounds import score_fold
from fdrd.evaluation.vectors import unit
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.model.network_files import load_network, weights_file
from fdrd.protocols.folds import load_folds
from fdrd.training.device import Device
from fdrd.training.driver import train_and_save
from fdrd.training.rival import rival_trainer
from tests.models import features_of

SHORT = {"stage1.epochs": 1, "stage2.epochs": 1}


def features(data, weights):
    found = features_of(load_network(weights, data.backbone, data.size, data.cached), data)
    return unit(torch.cat([found["backbone/identity"], found["backbone/detail"]], 1).numpy())


def test_scrambling_the_probes_leaves_the_weights_unchanged(demo, remade, tmp_path):
    data, fold, params = demo

    def weights_after_scrambling(rows):
        crops = np.load(data.crops.rows.path)
        crops[rows] = np.random.default_rng(0).integers(256, size=crops[rows].shape)
        changed, weights = remade(crops=crops), weights_file(tmp_path, fold.name)
        for stage, earlier in ((1, None), (2, tmp_path)):
            trainer = fdrd_trainer(stage, earlier, changed, fold, assigned(params, SHORT))
            train_and_save(trainer, weights, tmp_path, print)
        return weights.read_bytes()

    untouched, probes = weights_after_scrambling([]), [trial.probes for trial in fold.trials(data.manifest)]
    assert weights_after_scrambling(np.concatenate(probes)) == untouched
    assert weights_after_scrambling(fold.training_rows(data.manifest)[:1]) != untouched


@pytest.mark.parametrize("cut", [2, 4, 5])  # before, at and after the block that gives the detail
def test_a_cached_trunk_gives_the_features_of_the_uncached_one(demo, remade, tmp_path, cut):
    (data, fold, params), cached = demo, remade(cut)
    trainer = fdrd_trainer(1, None, cached, fold, assigned(params, SHORT | {"model.frozen": cut}))
    train_and_save(trainer, tmp_path / "w", tmp_path, print)
    assert (features(cached, tmp_path / "w") * features(data, tmp_path / "w")).sum(1).min() > 0.999


def test_the_machines_best_path_scores_as_float32_on_a_cpu_does(demo):
    data, fold, _ = demo
    weights = weights_file(data.root / layout.STAGE2, fold.name)
    plain, fast = (features(x, weights) for x in (data, replace(data, device=Device.best())))
    assert (plain * fast).sum(1).min() > 0.995
    for a, b in zip(*(score_fold(x, fold, data.manifest, 3).values() for x in (plain, fast)), strict=True):
        assert a["auc"] == pytest.approx(b["auc"], abs=0.3)


def test_with_one_stage_the_first_has_the_losses_of_the_second(demo):
    data, fold, params = demo
    single = assigned(params, {"model.two_stage": False})
    assert [fdrd_trainer(1, None, data, fold, x).objective.swap for x in (params, single)] == [False, True]


def test_a_random_start_may_be_wider_than_the_backbone(demo):
    data, fold, params = demo
    wide = assigned(params, {"model.closed_form_start": False, "model.width": 128})
    assert fdrd_trainer(1, None, data, fold, wide).step(0).isfinite().all()


def test_a_round_starts_the_same_whether_or_not_it_is_a_workers_first(demo):
    data, _, params = demo
    (fold,) = load_folds(data.root / layout.FINAL_FOLD)
    for method in (partial(fdrd_trainer, 1, None), partial(rival_trainer, "dann"), generator_trainer):
        unopened = replace(data)
        first, later = (method(unopened, fold, params).objective.state_dict() for _ in range(2))
        torch.testing.assert_close(first, later, rtol=0, atol=0)
