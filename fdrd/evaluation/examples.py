"""A trial's surest and most mistaken matches, to be looked at."""

from typing import Any

import numpy as np

from fdrd.core.manifest import Manifest
from fdrd.evaluation.matching import Centres
from fdrd.evaluation.vectors import Floats
from fdrd.protocols.folds import Trial

SHOWN = 6


def examples(
    features: Floats, trial: Trial, manifest: Manifest, centres: int
) -> dict[str, list[dict[str, Any]]]:
    """Each is a probe, with the likest picture of the right person and of the best wrong one.

    They go by the right person's lead over the wrong one, and no person is probed twice in a list.
    """
    gallery = Centres.of(features[trial.gallery], manifest.person[trial.gallery], centres)
    scores, whose = gallery.scores(features[trial.probes]), manifest.person[trial.probes]
    right = whose[:, None] == gallery.people
    others = np.where(right, -np.inf, scores)
    lead = scores[right] - others.max(axis=1)

    def likest(probe: int, person: int) -> int:
        rows = trial.gallery[manifest.person[trial.gallery] == person]
        return int(rows[(features[rows] @ features[probe]).argmax()])

    chosen = {}
    for name, order in (("best", np.argsort(-lead)), ("worst", np.argsort(lead))):
        firsts = np.sort(np.unique(whose[order], return_index=True)[1])[:SHOWN]
        chosen[name] = [
            {
                "probe": int(trial.probes[n]),
                "right": likest(trial.probes[n], whose[n]),
                "wrong": likest(trial.probes[n], gallery.people[others[n].argmax()]),
                "lead": round(float(lead[n]), 2),
            }
            for n in order[firsts]
        ]
    return chosen
