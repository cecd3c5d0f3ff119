"""What training must show on the small demo, beyond what the closed form gives with no step."""

from statistics import mean

import pytest
import torch

from fdrd.core import layout
from fdrd.core.params import assigned, flatten, read_params
from fdrd.methods.fdrd.by_style import style_of
from fdrd.methods.fdrd.measures import coverage, decomposition_measures
from fdrd.methods.fdrd.objective import exchanged
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.model.network import Untuned
from fdrd.model.network_files import weights_file
from fdrd.model.scoring import Scorer
from fdrd.protocols.folds import load_folds
from fdrd.training.driver import train_and_save
from tests.models import features_of
from tools.closure import ROOT

BY_STYLE = {"model.split": 2, "loss.weights.cvae_kl": 0.0002}
SMALL = {"train.batch": 16, "model.hidden": 64, "stage1.epochs": 4, "stage2.epochs": 4}
PAPER = flatten(read_params(ROOT / "presets/paper.yaml")) | SMALL


@pytest.fixture
def both_stages(demo, tmp_path):
    def train(changes, fold=demo[1]):
        trainers = []
        for stage, earlier in ((1, None), (2, tmp_path)):
            trainers.append(fdrd_trainer(stage, earlier, demo[0], fold, assigned(demo[2], changes)))
            train_and_save(trainers[-1], weights_file(tmp_path, fold.name), tmp_path, lambda *_: None)
        return trainers

    return train


def test_the_tuned_backbone_beats_its_closed_form(demo, both_stages):
    data, _, params = demo
    scorer = Scorer(assigned(params, {"post.detail": 0}), data.manifest)  # with it, few errors are left

    def rank1(network, fold):
        return scorer.score(scorer.adapted(features_of(network, data), fold), fold)["caricature_to_photo"][
            "rank1"
        ]

    gains = [
        rank1(both_stages({}, fold)[1].objective.network, fold)
        - rank1(Untuned(data.backbone, data.size), fold)
        for fold in load_folds(data.root / layout.ROUNDS)
    ]
    assert mean(gains) > 4


@torch.no_grad()
def test_under_the_papers_settings_a_restored_map_starts_with_its_own_identity(demo):
    data, fold, params = demo
    trainer = fdrd_trainer(2, None, data, fold, assigned(params, PAPER))
    fdrd, batch = trainer.objective.eval(), trainer.batch(0, 0)
    seen = fdrd.forward_pass(batch, fdrd.labels[batch.samples], fdrd.modalities[batch.samples])
    identity, features = fdrd.decompose(seen)
    assert features.norm() < 0.3 * identity.norm()
    again = fdrd.network.identity(fdrd.restore(identity, features), seen.modality)["identity"]
    assert torch.cosine_similarity(again, seen.identity).mean() > 0.95


def test_the_papers_settings_end_better_than_they_start(both_stages):
    first, second = both_stages(PAPER)
    assert list(first.scores) == list(second.scores) == [0, 4]
    assert second.scores[0] == first.scores[4]
    start, end = (mean(scores.values()) for scores in (first.scores[0], second.scores[4]))
    assert end > max(start, 2 * 100 / 15)  # twice chance
    assert max(max(curve) for curve in first.curves().values()) < 20


def test_a_style_is_each_pictures_own_and_a_swapped_map_has_the_other_modalitys(both_stages):
    found = decomposition_measures(both_stages(BY_STYLE)[1].objective)
    assert found["modality_in_modality_feature"] > 95 > found["modality_in_identity_feature"] + 20
    assert found["person_in_identity_feature"] > 90
    assert found["swapped_map_has_new_modality"] > 90
    assert found["swapped_map_keeps_person"] > 5 * found["person_by_chance"]
    assert found["covered_by_cvae_samples"] > 50


@torch.no_grad()
def test_a_restored_map_has_lambda_times_the_style_that_it_is_given(demo):
    data, fold, params = demo
    trainer = fdrd_trainer(2, None, data, fold, assigned(params, BY_STYLE))
    fdrd, batch = trainer.objective, trainer.batch(0, 0)
    seen = fdrd.forward_pass(batch, fdrd.labels[batch.samples], fdrd.modalities[batch.samples])
    identity, features = fdrd.decompose(seen)
    torch.testing.assert_close(fdrd.restore(identity, features), fdrd.basic(seen), rtol=1e-3, atol=1e-3)
    swapped = style_of(fdrd.restore(identity, 0.5 * exchanged(features)))
    halfway = (fdrd.usual + exchanged(style_of(fdrd.basic(seen)))) / 2
    assert (swapped - halfway).abs().median() < 0.01


def test_samples_cover_a_distribution_only_if_they_share_its_spread():
    real, alike = torch.randn(2, 300, 8, generator=torch.Generator().manual_seed(0))
    assert coverage(real, alike) > 90 > 20 > coverage(real, 3 * alike + 2)
