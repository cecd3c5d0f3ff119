"""Whether the decomposition decomposes, in percent. Each probe is linear, and fitted on training pictures."""

import numpy as np
import torch
from torch import Tensor

from fdrd.methods.fdrd.inspection import inspected
from fdrd.methods.fdrd.objective import Decomposing
from fdrd.model.whitening import group_means, within_whitener

PEOPLE, PICTURES = 50, 12  # of each modality, and of each person
FEWEST = 16  # pictures of each modality
NEIGHBOURS = 5


def decomposition_measures(objective: Decomposing) -> dict[str, float]:
    """Half of the pictures fit each probe, and the others are scored. Too few pictures give no figures."""
    task = objective.task
    sides = [_sample(task.labels, task.modalities == m) for m in (0, 1)]
    if (count := min(map(len, sides))) < FEWEST:
        return {}
    samples = torch.stack([side[:count] for side in sides], 1).flatten()
    found = inspected(objective, task.rows[samples.numpy()], swap=True)
    modality, person = task.modalities[samples], task.labels[samples].unique(return_inverse=True)[1]
    # A person has one modality in an unpaired round, so a probe for the modality is scored on other people.
    by_picture, by_person = torch.arange(len(samples)) // 2 % 2 == 0, torch.arange(len(samples)) < count

    def person_found(name: str, scored: str | None = None) -> float:
        """The gap between the modalities would count as a difference between people."""
        known, asked = (x - group_means(x, modality)[modality] for x in (found[name], found[scored or name]))
        return _accuracy(known, person, asked, person, by_picture)

    def modality_found(name: str, scored: str | None = None) -> float:
        truth = 1 - modality if scored else modality
        return _accuracy(found[name], modality, found[scored or name], truth, by_person)

    figures = {
        "modality_in_identity_feature": modality_found("identity"),
        "modality_in_modality_feature": modality_found("modality"),
        "swapped_map_has_new_modality": modality_found("basic", "swapped_basic"),
        "its_last_map_has_new_modality": modality_found("last", "swapped_last"),
    }
    if torch.isin(person[~by_picture], person[by_picture]).float().mean() > 0.9:
        figures |= {
            "person_in_identity_feature": person_found("identity"),
            "person_in_modality_feature": person_found("modality"),
            "person_by_chance": 100 / len(person.unique()),
            "swapped_map_keeps_person": person_found("identity", "swapped_identity"),
        }
    if "drawn" in found:
        real, drawn = found["modality"], found["drawn"]
        spreads = [(x - group_means(x, modality)[modality]).square().sum() for x in (drawn, real)]
        figures |= {
            "covered_by_cvae_samples": coverage(real[by_picture], drawn[~by_picture]),
            "covered_by_other_real_features": coverage(real[by_picture], real[~by_picture]),
            "variance_in_cvae_samples": float(100 * spreads[0] / spreads[1]),
        }
    return {name: round(value, 1) for name, value in figures.items()}


def coverage(real: Tensor, samples: Tensor) -> float:
    """The share of `real` that have a sample nearer than their fifth real neighbour (Naeem et al., 2020)."""
    radius = torch.cdist(real, real).kthvalue(NEIGHBOURS + 1).values
    return float(100 * (torch.cdist(real, samples).amin(1) < radius).float().mean())


def _sample(labels: Tensor, among: Tensor) -> Tensor:
    """Person after person."""
    people = labels[among].unique()[:PEOPLE]
    return torch.from_numpy(
        np.concatenate([np.flatnonzero(among & (labels == x))[:PICTURES] for x in people])
    )


def _accuracy(known: Tensor, classes: Tensor, asked: Tensor, truth: Tensor, fitting: Tensor) -> float:
    """Of a linear discriminant, with its covariance shrunk."""
    known, classes = known[fitting], classes[fitting]
    whitener = within_whitener(known, classes, shrinkage=0.1)
    distances = torch.cdist(asked[~fitting] @ whitener, group_means(known, classes) @ whitener)
    return float(100 * (distances.argmin(1) == truth[~fitting]).float().mean())
