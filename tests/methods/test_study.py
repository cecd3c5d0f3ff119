from dataclasses import replace

import numpy as np
import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import read_params
from fdrd.evaluation.rounds import score_fold
from fdrd.evaluation.vectors import unit
from fdrd.methods.fdrd.modules import Decomposition
from fdrd.methods.fdrd.params import PhaseParams, Recipe
from fdrd.methods.fdrd.phases import trainer_of
from fdrd.protocols.folds import load_folds
from fdrd.training.batches import Crops
from fdrd.training.device import Device
from fdrd.training.saving import restored, train_and_save, weights_file
from fdrd.training.study import Study
from fdrd.training.untuned import write_untuned

PHASE = PhaseParams.model_validate({"epochs": 1, "lr": 0.01, "lambda": 1})
PLAIN = Device(torch.device("cpu"), torch.float32)


@pytest.fixture
def setting(trained):
    study = Study.open(0, PLAIN, trained.root)
    return (
        study,
        load_folds(trained.root / layout.ROUNDS)[0],
        Recipe.parse(read_params(trained.root / "params.yaml")),
    )


def features(study, model, weights):
    network = restored(study.network(model, Decomposition), weights).to(study.device.place)
    return unit(study.embed_all(network, 2).mean(1, dtype=np.float32))


def test_scrambling_the_probes_leaves_the_weights_unchanged(setting, tmp_path):
    study, fold, recipe = setting

    def weights_after_scrambling(rows):
        crops = np.load(study.crops.rows.path)
        crops[rows] = np.random.default_rng(0).integers(256, size=crops[rows].shape)
        np.save(tmp_path / "crops.npy", crops)
        inputs = Crops(tmp_path / "crops.npy", PLAIN)
        write_untuned(tmp_path, study.backbone, inputs, 0)
        changed, weights = (
            replace(study, crops=inputs, untuned=tmp_path),
            tmp_path / "w",
        )
        for stage, earlier in ((1, None), (2, weights)):
            train_and_save(trainer_of(changed, fold, recipe, stage, PHASE, earlier), weights, tmp_path, print)
        return weights.read_bytes()

    untouched = weights_after_scrambling([])
    assert (
        weights_after_scrambling(np.concatenate([t.probes for t in fold.trials(study.manifest)])) == untouched
    )
    assert weights_after_scrambling(fold.training_rows(study.manifest)[:1]) != untouched


@pytest.mark.parametrize("cut", [2, 4, 5])  # before, at and after the block that gives the detail
def test_a_cached_trunk_gives_the_features_of_the_uncached_one(setting, tmp_path, cut):
    study, fold, recipe = setting
    write_untuned(tmp_path, study.backbone, study.crops, cut)
    cached = replace(study, untuned=tmp_path, cached=cut)
    train_and_save(trainer_of(cached, fold, recipe, 1, PHASE, None), tmp_path / "w", tmp_path, print)
    frozen = recipe.model.model_copy(update={"frozen": cut})
    cosines = (features(cached, recipe.model, tmp_path / "w") * features(study, frozen, tmp_path / "w")).sum(
        1
    )
    assert cosines.min() > 0.9999


def test_the_machines_best_path_scores_as_float32_on_a_cpu_does(setting, trained):
    study, fold, recipe = setting
    weights = weights_file(trained.root / layout.STAGE2, fold)
    plain, fast = (
        features(x, recipe.model, weights) for x in (study, Study.open(0, Device.best(), trained.root))
    )
    assert (plain * fast).sum(1).min() > 0.995
    for a, b in zip(*(score_fold(x, fold, study.manifest, 3).values() for x in (plain, fast)), strict=True):
        assert a["auc"] == pytest.approx(b["auc"], abs=0.3)


def test_with_one_stage_the_first_has_the_losses_of_the_second(setting):
    study, fold, recipe = setting
    single = replace(recipe, model=recipe.model.model_copy(update={"two_stage": False}))
    assert [trainer_of(study, fold, x, 1, PHASE, None).method.swap for x in (recipe, single)] == [False, True]


def test_a_random_start_may_be_wider_than_the_backbone(setting):
    study, fold, recipe = setting
    wide = replace(recipe, model=recipe.model.model_copy(update={"closed_form_start": False, "width": 128}))
    assert trainer_of(study, fold, wide, 1, PHASE, None).step(0).isfinite().all()
