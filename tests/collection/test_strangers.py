import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from fdrd.collection.clustering import BANDS, Linkage, cluster
from fdrd.datasets.demo import draw
from fdrd.evaluation.thresholds import Threshold
from fdrd.evaluation.vectors import unit
from tests.archive import face_in


@given(st.integers(2, BANDS), st.integers(0, 99), st.floats(0.05, 0.6))
def test_with_one_threshold_and_every_link_it_is_average_linkage(count, seed, threshold):
    features = unit(np.random.default_rng(seed).normal(size=(count, 6)))
    expected = fcluster(linkage(features, "average", "cosine"), 1 - threshold, "distance")
    assert adjusted_rand_score(expected, cluster(features, Linkage(threshold, threshold))) == 1


@pytest.mark.parametrize("style", [0, 1.5], ids=["many artists", "one artist"])
def test_people_are_told_apart_though_one_style_makes_all_alike(style):
    random, person = np.random.default_rng(0), np.arange(600) % 40
    people, pictures, shared = (random.normal(size=(count, 200)) for count in (40, 600, 1))
    features = unit(people[person] + pictures + style * shared)
    groups = cluster(features, Linkage.of(features, Threshold(far_1=0.165, far_01=0.22)))
    assert adjusted_rand_score(person, groups) > 0.95


def test_a_recurring_stranger_is_a_group_until_it_is_named(collection):
    (group,) = collection.strangers.groups().items
    assert group.faces == [face_in(collection, f"700-{x}").id for x in range(5)]
    collection.verdicts.give("unknown", group.faces)
    assert collection.strangers.groups().items == [group]
    collection.verdicts.give("confirm", group.faces, "Di")
    assert collection.strangers.groups().total == 0


def test_a_photo_finds_the_cartoons_of_someone_who_has_no_name(collection):
    (sought,) = collection.search(draw(700, "photo", 0))
    assert {x.face.id for x in sought.lookalikes[:3]} <= set(collection.strangers.groups().items[0].faces)
    assert len(sought.lookalikes) >= 3
    assert collection.search(draw(501, "caricature", 9))[0].candidates[0].name == "Bob"
