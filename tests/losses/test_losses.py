"""Each loss against a formula written out sample by sample."""

import math

import pytest
import torch
from torch.distributions import Normal, kl_divergence

from fdrd.losses import distributions, identity

RANDOM = torch.Generator().manual_seed(0)
X, Y, CENTRES = (torch.randn(count, 5, generator=RANDOM) for count in (6, 6, 4))
LABELS = torch.tensor([0, 0, 1, 2, 2, 2])


def cosine(a, b):
    return float(a @ b / a.norm() / b.norm())


def test_cosface_among_allowed_classes():
    allowed = torch.tensor([[True, True, False, False]] * 3 + [[False, False, True, True]] * 3)
    expected = 0
    for x, label, rivals in zip(X, LABELS.tolist(), allowed, strict=True):
        odds = {c: math.exp(8 * (cosine(x, CENTRES[c]) - 0.2 * (c == label))) for c in range(4) if rivals[c]}
        expected -= math.log(odds[label] / sum(odds.values())) / 6
    logits = identity.cosine_logits(X, CENTRES, LABELS, scale=8, margin=0.2)
    assert identity.cross_entropy_among(logits, LABELS, allowed).item() == pytest.approx(expected, rel=1e-5)


def test_squared_distance_pulls_only_the_features():
    x, y = X.clone().requires_grad_(), Y.clone().requires_grad_()
    loss = identity.squared_distance(x, y)
    assert loss.item() == pytest.approx(sum(math.dist(a, b) ** 2 for a, b in zip(X, Y, strict=True)) / 6)
    loss.backward()
    assert y.grad is None


def test_centres_move_as_in_the_centre_loss_paper():
    moved = identity.moved_centres(CENTRES, X, LABELS)
    for label, centre in enumerate(CENTRES):
        own = [x for x, other in zip(X, LABELS, strict=True) if other == label]
        torch.testing.assert_close(moved[label], centre - 0.5 * sum(centre - x for x in own) / (1 + len(own)))


def test_hardest_triplet():
    hardest = [max(cosine(X[i], Y[j]) for j in range(6) if LABELS[i] != LABELS[j]) for i in range(6)]
    expected = sum(max(0, hardest[i] - cosine(X[i], Y[i]) + 0.2) for i in range(6)) / 6
    assert identity.hardest_triplet(X, Y, LABELS).item() == pytest.approx(expected, rel=1e-5)


def test_kl_divergence():
    expected = kl_divergence(Normal(X, Y.exp().sqrt()), Normal(0, 1)).sum() / 6
    torch.testing.assert_close(distributions.kl_to_standard_normal(X, Y), expected)


def test_gradient_reversal():
    x = X.clone().requires_grad_()
    passed = distributions.reverse_gradient(x)
    (passed * Y).sum().backward()
    assert torch.equal(passed, X)
    assert torch.equal(x.grad, -Y)
