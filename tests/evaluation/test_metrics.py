from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.cluster import KMeans

from fdrd.evaluation.matching import Centres, kmeans
from fdrd.evaluation.metrics import ROC_FARS, identification, ranks, verification
from fdrd.evaluation.rounds import score_fold, summarise
from fdrd.evaluation.statistics import paired_difference
from fdrd.evaluation.vectors import unit
from fdrd.protocols.drawn import SplitParams, drawn_rounds
from tests.manifests import manifest_of

RANDOM = st.integers(0, 10**6).map(np.random.default_rng)


def scored(random):
    truth = random.integers(25, size=120)
    return (random.normal(size=(120, 25)) + 2 * np.eye(25)[truth]).astype(np.float32), truth


@given(RANDOM)
def test_identification_agrees_with_scikit_learn(random):
    scores, truth = scored(random)
    figures = identification(ranks(scores, truth))
    for k in (1, 5, 10):
        expected = 100 * sk.top_k_accuracy_score(truth, scores, k=k, labels=range(25))
        assert figures[f"rank{k}"] == figures["cmc"][k - 1] == pytest.approx(expected)
    assert figures["map"] == pytest.approx(
        100 * sk.label_ranking_average_precision_score(np.eye(25)[truth], scores)
    )


@given(RANDOM, st.sampled_from([1, 6]))
def test_verification_agrees_with_scikit_learn_even_with_ties(random, decimals):
    scores, truth = scored(random)
    scores, same = scores.round(decimals), np.eye(25)[truth].ravel()
    false, true, _ = sk.roc_curve(same, scores.ravel(), drop_intermediate=False)
    expected = {
        "auc": 100 * sk.roc_auc_score(same, scores.ravel()),
        "vr_at_far_1": 100 * true[false <= 0.01].max(),
        "vr_at_far_01": 100 * true[false <= 0.001].max(),
        "vr_at_far_001": 100 * true[false <= 0.0001].max(),
    }
    found = verification(scores.ravel(), same == 1)
    assert found.pop("roc") == pytest.approx([100 * true[false <= far].max() for far in ROC_FARS])
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("value", [0, np.nan])
def test_collapsed_features_never_rank_first(value):
    assert ranks(np.full((3, 3), value, np.float32), np.arange(3)).tolist() == [3, 3, 3]


@given(RANDOM)
def test_centres_are_a_fixed_point_of_scikit_learns_kmeans(random):
    features = unit(random.normal(size=(30, 8)))
    centres = kmeans(features, 3)
    assert centres.shape == (3, 8)
    assert KMeans(3, init=centres, n_init=1).fit(features).cluster_centers_ == pytest.approx(
        centres, abs=1e-5
    )


def test_centres_are_tighter_than_scikit_learns_default_and_ignore_order_and_copies():
    def squares(features, centres):
        return np.square(features[:, None] - centres).sum(2).min(1).sum()

    people = unit(np.random.default_rng(0).normal(size=(30, 25, 16)))
    ours = sum(squares(x, kmeans(x, 3)) for x in people)
    assert ours < sum(KMeans(3, random_state=0).fit(x).inertia_ for x in people)
    assert ours == pytest.approx(sum(squares(x, kmeans(x[::-1], 3)) for x in people), rel=1e-3)
    assert kmeans(np.ones((5, 2), np.float32), 3) == pytest.approx(np.ones((1, 2)))


def test_a_person_scores_by_their_nearest_centre():
    gallery = Centres.of(np.array([[1, 0], [0, 1], [-1, 0]], np.float32), np.array([7, 2, 7]), 3)
    assert gallery.people.tolist() == [2, 7]
    assert gallery.scores(np.array([[-0.6, 0.8]], np.float32))[0] == pytest.approx([0.8, 0.6])


@pytest.fixture
def study():
    random, manifest = np.random.default_rng(0), manifest_of([(10, 10)] * 100)
    features = unit(random.normal(size=(100, 32))[manifest.person] + 0.5 * random.normal(size=(2000, 32)))
    return features, drawn_rounds(manifest, SplitParams(rounds=1, seed=0, only=[]))[0], manifest


def test_shuffled_gallery_labels_give_chance(study):
    features, fold, manifest = study
    assert all(scores["rank1"] > 99 for scores in score_fold(features, fold, manifest, 3).values())
    for trial in fold.trials(manifest):
        features[trial.gallery] = np.random.default_rng(1).permutation(features[trial.gallery])
    for scores in score_fold(features, fold, manifest, 3).values():
        assert scores["rank1"] < 8  # chance is 2
        assert scores["auc"] == pytest.approx(50, abs=8)


def test_pictures_are_verified_in_all_pairs_or_in_listed_ones(study):
    features, fold, manifest = study
    features = unit(features + np.random.default_rng(1).normal(size=features.shape) * 0.3)
    trial, person = fold.trials(manifest)[0], manifest.person
    every = np.array([(a, b) for a in trial.probes[::9] for b in trial.gallery[::9]])
    lists = {
        "caricature": {
            "probes": list(map(str, trial.probes[::9])),
            "gallery": list(map(str, trial.gallery[::9])),
        }
    }
    for pairs, named in ((every, "all"), (every[::3], every[::3].astype(str).tolist())):
        listed = replace(fold, probe={"caricature": fold.probe["caricature"]}, lists=lists, pairs=named)
        expected = sk.roc_auc_score(np.equal(*person[pairs.T]), features[pairs.T].prod(0).sum(1))
        assert score_fold(features, listed, manifest, 3)[trial.name]["auc"] == pytest.approx(
            100 * expected, abs=0.01
        )


def test_the_summary_gives_the_mean_and_sample_deviation(study):
    (way, scores), _ = score_fold(*study, 3).items()
    summary = summarise([{way: scores | {"rank1": value}} for value in (60, 70, 80)], [way])
    assert (summary[way]["rank1"], summary[way]["rank1_std"]) == (70, 10)
    assert summarise([], [way])[way]["rank1"] == "not measured"


def test_the_paired_interval_agrees_with_scipy():
    ours, theirs = [80, 78, 83, 79], [75, 74, 76, 77]
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    assert paired_difference(ours, theirs) == pytest.approx(
        {"mean": 4.5, "low": low, "high": high}, abs=0.005
    )


def test_a_gallery_may_hold_people_who_have_no_probe(study):
    features, fold, manifest = study
    trial, people = fold.trials(manifest)[0], fold.probe["caricature"]
    probes = list(map(str, manifest.rows(0, people[:1])))
    lists = {"caricature": {"probes": probes, "gallery": list(map(str, trial.gallery))}}
    hits = score_fold(features, replace(fold, probe={"caricature": people[:1]}, lists=lists), manifest, 3)[
        trial.name
    ]["hits"]
    assert (hits[people[0]], hits[people[-1]]) == ([10, 10], [0, 0])


@pytest.mark.parametrize(
    ("ours", "theirs"), [([20], [80]), ([20, 30], [80, 80]), ([0, 10, 90], [95, 95, 20])]
)
def test_no_interval_is_given_that_would_mean_nothing(ours, theirs):
    found = paired_difference(ours, theirs)
    assert (found["low"], found["high"]) == (None, None)
