"""Fitting the coefficients of naming on simulated searches."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from fdrd.bundling.searches import STRANGER, Pool, Search
from fdrd.inference.naming import Coefficients
from fdrd.inference.ranking import Doubles, fisher

SEARCHES = 2000
RATES = (0.05, 0.02, 0.01)  # the threshold is a line through these, in the rate's log-odds
# One set of people is not like the next, and too many false names are worse than too few.
CAUTION = 0.8  # the share of each rate that is aimed at
TAIL = 0.01  # people are ranked so that strangers reach this far up equally often, whatever is enrolled
# Scores against many pictures have a longer tail still. This handicap protects the people who have few.
HANDICAP = 0.1


def fit_naming(pools: list[Pool], searches: int = SEARCHES) -> list[Coefficients]:
    """For each modality. Each pool's unseen people must be new to whatever made its features."""
    random = np.random.default_rng(0)
    drawn = [pools[number % len(pools)].any_search(random) for number in range(searches)]
    return [_fit([x.asked(modality) for x in drawn], modality, random) for modality in (0, 1)]


def _fit(searches: list[Search], modality: int, random: np.random.Generator) -> Coefficients:
    spread = _spread(searches, modality, random)
    found = [search.evidence(modality, spread) for search in searches]
    places = np.concatenate([search.places for search in searches])
    first = np.concatenate([x.first for x in found])
    right = np.concatenate([x.people[:, 0] for x in found]) == places
    # In each search, the enrolled people's faces together weigh as much as the strangers'.
    weights = np.concatenate([_balanced(search.places == STRANGER) for search in searches])
    coefficients = _softmax_fit(first[:, None], np.zeros((len(first), 1)), right[:, None], weights)

    most = max(x.others.shape[1] for x in found)

    def padded(values: NDArray[Any]) -> NDArray[Any]:
        return np.pad(values, [(0, 0), (0, most - values.shape[1])] + [(0, 0)] * (values.ndim - 2))

    others = np.concatenate([padded(x.others) for x in found])[~right]
    chosen = [padded(x.people[:, 1:] == s.places[:, None]) for x, s in zip(found, searches, strict=True)]
    absent = np.where(others[..., 0], 0, -np.inf)

    strangers = places == STRANGER
    settings = [np.concatenate([x.setting(far) for x in found])[strangers] for far in RATES]
    log_odds = first[strangers] @ coefficients
    return Coefficients(
        spread=spread,
        first=coefficients,
        others=_softmax_fit(others, absent, np.concatenate(chosen)[~right], weights[~right]),
        threshold=_upper_quantile(
            np.concatenate(settings), np.tile(log_odds, len(RATES)), CAUTION * np.repeat(RATES, len(log_odds))
        ),
    )


def _balanced(stranger: NDArray[np.bool_]) -> Doubles:
    return np.where(stranger, 1, stranger.sum() / (~stranger).sum().clip(min=1))


def _spread(searches: list[Search], modality: int, random: np.random.Generator) -> list[float]:
    terms, scores = [], []
    for search in searches:
        templates, faces = search.templates, search.pool.features[search.rows[search.places == STRANGER]]
        people = random.permutation(len(templates.vectors))[:8]
        levels = templates.level(fisher(search.pool.levels[modality]))
        relative = fisher(faces @ templates.vectors[people].T) / levels[people]
        handicap = 1 + HANDICAP * (1 - templates.scarcity[people])
        terms.append(np.tile(templates.enrolments[people], (len(faces), 1)))
        scores.append((relative * handicap).ravel())
    return _upper_quantile(np.concatenate(terms), np.concatenate(scores), np.array(TAIL))


def _upper_quantile(terms: Doubles, values: Doubles, rates: Doubles) -> list[float]:
    """Quantile regression, with the loss's corner rounded: the line that `values` pass at `rates`."""
    softness = 0.02 * values.std()

    def loss(line: Doubles) -> tuple[float, Doubles]:
        excess = values - terms @ line
        pinball = softness * np.logaddexp(0, excess / softness) / rates - excess
        return pinball.mean(), terms.T @ (1 - expit(excess / softness) / rates) / len(values)

    return _minimum(loss, np.linalg.lstsq(terms, values)[0].astype(float))


def _softmax_fit(
    terms: Doubles, offsets: Doubles, chosen: NDArray[np.bool_], weights: Doubles
) -> list[float]:
    """Conditional logit. `terms` are (face, candidate, term), and nobody at all has a logit of 0."""

    def loss(line: Doubles) -> tuple[float, Doubles]:
        logits = terms @ line
        total = np.logaddexp(0, logsumexp(logits + offsets, axis=1))
        errors = (np.exp(logits + offsets - total[:, None]) - chosen) * weights[:, None]
        value = weights @ (total - (logits * chosen).sum(1)) + line @ line / 2
        return value / len(terms), (np.tensordot(errors, terms) + line) / len(terms)

    return _minimum(loss, np.zeros(terms.shape[2]))


def _minimum(loss: Callable[[Doubles], tuple[float, Doubles]], start: Doubles) -> list[float]:
    return list(map(float, minimize(loss, start, jac=True, method="BFGS").x.round(4)))
