"""The shipped coefficients, on made-up features of a model that they were not fitted for."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.bundling.naming_fit import fit_naming
from fdrd.bundling.searches import STRANGER, Pool, evenly
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.thresholds import calibrate
from fdrd.evaluation.vectors import unit
from fdrd.inference.gallery import Index
from fdrd.inference.ready import general_naming
from fdrd.inference.results import Embedding
from fdrd.inference.search import Searcher

PEOPLE, EACH, WIDTH = 240, 24, 96
PERSON = np.arange(PEOPLE * EACH) // EACH
MODALITY = np.arange(PEOPLE * EACH) % 2
NAMES = ["drawing", "photo"]


@cache
def features(shared=0.0, style=0.0):
    """`shared` makes all the people alike, and `style` all the drawings."""
    random = np.random.default_rng(0)
    people, pictures, common = (random.normal(size=(n, WIDTH)) for n in (PEOPLE, len(PERSON), 2))
    drawn = (MODALITY == 0)[:, None]
    alike = shared * common[0] + style * drawn * common[1]
    return unit(people[PERSON] + (0.9 + 0.9 * drawn) * pictures + alike)


@pytest.fixture(scope="module")
def naming():
    sides = {name: np.flatnonzero(place == MODALITY)[::4] for place, name in enumerate(NAMES)}
    thresholds = {a: {b: calibrate(features(), PERSON, sides[a], sides[b], 3) for b in NAMES} for a in NAMES}
    return general_naming(thresholds, NAMES)


def pool_of(naming, **likeness):
    labels = PERSON, MODALITY, MODALITY, np.arange(PEOPLE)
    return Pool(features(**likeness), [], np.array(naming.levels), *labels)


def strangers_named(pool, coefficients, size, enrolled, far):
    random = np.random.default_rng(1)
    searches = [pool.search(random, size, enrolled, each=4) for _ in range(15)]
    return np.concatenate([x.decide(coefficients, far)[1][x.places == STRANGER] for x in searches]).mean()


@pytest.mark.parametrize("likeness", [{}, {"shared": 0.8}, {"style": 1.2}], ids=["plain", "alike", "style"])
@pytest.mark.parametrize("size", [5, 200])
@pytest.mark.parametrize(
    "enrolled", [evenly(0, 1), evenly(10, 0), lambda x: (x % 2 * 5, 3)], ids=["photo", "drawings", "mix"]
)
def test_strangers_are_named_no_more_often_than_promised(naming, likeness, size, enrolled):
    assert strangers_named(pool_of(naming, **likeness), naming.coefficients, size, enrolled, 0.05) < 0.075


def test_coefficients_that_are_fitted_for_a_model_give_its_rates(naming):
    fitted = fit_naming([pool := pool_of(naming)], searches=150)
    for far in (0.01, 0.05):
        rates = [strangers_named(pool, fitted, size, evenly(0, 3), far) for size in (5, 30, 200)]
        assert np.mean(rates) == pytest.approx(far, rel=0.5)


def test_others_drawings_cost_nothing_to_people_who_have_only_photos(naming):
    pool = pool_of(naming, style=1.2)

    def rank1(drawings):
        right = []
        for seed in range(20):
            search = pool.search(np.random.default_rng(seed), 100, lambda x: (x % 2 * drawings, 3), each=6)
            own = (search.places >= 0) & (search.places % 2 == 0) & (MODALITY[search.rows] == 0)
            right.append((search.decide(naming.coefficients, 0.01)[0] == search.places)[own])
        return np.concatenate(right).mean()

    assert rank1(8) > rank1(0) - 0.01 > 0.5


@given(st.integers(1, 40), st.integers(1, 50), st.floats(1e-9, 0.5), st.integers(0, 99))
def test_the_fields_of_an_answer_agree(naming, size, top, far, seed):
    pool = pool_of(naming)
    search = pool.search(np.random.default_rng(seed), size, lambda place: (place % 3, 1 + place % 2))
    centres = Centres(search.templates.vectors, np.arange(size), np.arange(size))
    searcher = Searcher(Index("", list(map(str, range(size))), centres, search.templates), naming, "photo")
    faces = [Embedding("", (0, 0, 1, 1), NAMES[MODALITY[x]], pool.features[x], b"") for x in search.rows]
    answers, simulated = searcher.identify(faces, top, far, False), search.decide(naming.coefficients, far)
    for found, face, place, known in zip(answers, faces, *simulated, strict=True):
        chances = [match.probability for match in found.matches]
        assert (found.face, found.matches[0].identity, found.known) == (face, str(place), known)
        assert found.matches[0].score == pytest.approx(centres.vectors[place] @ face.features, abs=1e-5)
        assert found.status == ("named" if known else "likely" if chances[0] >= 0.5 else "unknown")
        assert len(chances) == min(top, size)
        assert chances == sorted(chances, reverse=True)
        assert 0 <= chances[-1] <= sum(chances[:20]) <= 1 + 1e-9
