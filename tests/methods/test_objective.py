"""FDRD's terms against the paper's equations, worked one sample at a time."""

from collections import defaultdict

import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from fdrd.core.manifest import Manifest
from fdrd.core.params import assigned, read_params
from fdrd.methods.fdrd.phases import fdrd_trainer
from fdrd.networks.backbones.tiny import Tiny
from fdrd.project.presets import overlay
from fdrd.protocols.folds import Fold
from fdrd.training.batches import Batch, Crops
from fdrd.training.data import TrainingData
from fdrd.training.device import Device
from tools.closure import ROOT

LABELS, MODALITY = torch.tensor([0, 1, 1, 2, 3, 3]), torch.tensor([0, 0, 0, 1, 1, 1])
STAGE1 = {"identity", "centre", "modality", "cvae_error", "cvae_kl", "restoration"}
STAGE2 = STAGE1 | {"consistency_distance", "consistency_identity", "consistency_modality"}


@pytest.fixture
def build(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    torch.manual_seed(0)
    names, data = list("012345"), TrainingData(Device(torch.device("cpu"), torch.float32))
    np.save(tmp_path / "crops.npy", np.zeros((6, 32, 32, 3), np.uint8))
    data.manifest = Manifest(
        "made", ("a", "b"), names, [str(x) for x in LABELS.tolist()], MODALITY.numpy(), names
    )
    data.backbone, data.crops, data.pooled = (
        Tiny(),
        Crops(tmp_path / "crops.npy", data.device),
        torch.rand(6, 96),
    )

    def method(*presets, **changes):
        params = read_params()
        for settings in (
            *map(overlay, ("demo", *presets)),
            {k.replace("__", "."): v for k, v in changes.items()},
        ):
            params = assigned(params, settings)
        fdrd = fdrd_trainer(
            1, None, data, Fold("made", {"a": ["0", "1"], "b": ["2", "3"]}, {}), params
        ).objective
        fdrd.centres.normal_()
        fdrd.teacher.normal_()
        return fdrd, Batch(3 * torch.randn(6, 3, 32, 32), torch.arange(6))

    return method


@torch.no_grad()
@pytest.mark.parametrize("means", [False, True])
def test_the_papers_terms_are_its_equations(build, means):
    fdrd, batch = build("paper", loss__centre_reduction="mean" if means else "sum", loss__element_means=means)
    fdrd.swap, fdrd.mix, ifd, cvae = True, 0.7, fdrd.network.head, fdrd.cvae
    ifd.spatial.uniform_(0.5, 1.5)

    def decompose(f, m):  # Eq. 4
        identity = ifd.spatial[m] * ifd.separator(ifd.reduce(f[None]))[0]
        return identity, ifd.reduce(f) - identity

    def cross_entropy(identity, label):
        return -fdrd.classifier(identity.mean((1, 2))).softmax(0)[label].log()

    def bce(modality_map, m):
        chance = fdrd.modality_classifier(modality_map.mean((1, 2))).sigmoid()[0]
        return -(chance if m else 1 - chance).log()

    maps, expected, drawn = fdrd.network.body(batch.inputs), defaultdict(float), []
    noise = torch.randn(6, cvae.mean.out_features, generator=torch.Generator().manual_seed(5))
    for n, (f, y, m) in enumerate(zip(maps, LABELS, MODALITY, strict=True)):
        identity, modality_map = decompose(f, m)
        expected["centre"] += (identity.mean((1, 2)) - fdrd.centres[y]).square().sum() / 2  # Eq. 5
        expected["identity"] += cross_entropy(identity, y) / 6
        expected["modality"] += bce(modality_map, m) / 6  # Eq. 6
        given = cvae.scale * torch.cat([modality_map.flatten(), torch.eye(2)[m]])  # Eqs. 7 to 10
        mean, deviation = cvae.mean(given), cvae.log_variance(given).exp().sqrt()
        drawn.append(
            cvae.decoder(torch.cat([mean + noise[n] * deviation, torch.eye(2)[m]])).view_as(modality_map)
        )
        expected["cvae_error"] += (drawn[n] - modality_map).square().mean() / 6
        expected["cvae_kl"] += kl_divergence(Normal(mean, deviation), Normal(0, 1)).sum() / 6
    for n, (f, y, m) in enumerate(zip(maps, LABELS, MODALITY, strict=True)):
        identity = decompose(f, m)[0]
        for donor in (n, (n + 3) % 6):
            restored = fdrd.fusion((identity + 0.7 * drawn[donor])[None])[0]  # Eq. 11
            if donor == n:
                expected["restoration"] += (restored - f).abs().mean() / 3  # Eq. 1
            again, modality_map = decompose(restored, MODALITY[donor])
            expected["consistency_distance"] += (again - identity).mean((1, 2)).square().sum() / 3  # Eq. 2
            expected["consistency_identity"] += cross_entropy(again, y) / 3
            expected["consistency_modality"] += bce(modality_map, MODALITY[donor]) / 3  # Eq. 3

    if means:
        width = len(fdrd.centres.T)
        for term, count in {
            "centre": 6 * width,
            "consistency_distance": width,
            "cvae_kl": len(noise.T),
        }.items():
            expected[term] /= count
    torch.manual_seed(5)
    torch.testing.assert_close(fdrd.losses(batch), dict(expected), rtol=1e-4, atol=1e-5)


@torch.no_grad()
def test_distillation_is_the_photos_cosine_distance_to_the_teacher(build):
    fdrd, batch = build(model__structure="none", loss__weights__distillation=2)
    photos = fdrd.network.head.reduce(fdrd.network.body(batch.inputs)).mean((2, 3))[3:]
    cosines = [
        x @ t / x.norm() / t.norm() for x, t in zip(photos - photos.mean(0), fdrd.teacher[3:], strict=True)
    ]
    torch.testing.assert_close(
        fdrd.losses(batch)["distillation"], 2 * (1 - sum(cosines) / 3), rtol=1e-3, atol=1e-3
    )


@pytest.mark.parametrize(
    ("changes", "swap", "terms"),
    [
        ({}, False, STAGE1),
        ({}, True, STAGE2),
        ({"model__cvae": False}, True, STAGE2 - {"cvae_error", "cvae_kl"}),
        ({"model__structure": "dr"}, True, STAGE1 | {"triplet"}),
        (
            {"model__structure": "none", "loss__weights__adversary": 0.1},
            True,
            {"identity", "centre", "adversary"},
        ),
    ],
)
def test_params_choose_the_terms_and_each_reaches_the_backbone(build, changes, swap, terms):
    fdrd, batch = build(model__split=0, **changes)
    fdrd.swap = swap
    losses = fdrd.losses(batch)
    assert set(losses) == terms | {"distillation"}
    for name, loss in losses.items():
        (gradient,) = torch.autograd.grad(loss, fdrd.network.body[0].weight, retain_graph=True)
        assert gradient.abs().sum() > 0, name


def test_under_the_papers_settings_the_modality_term_trains_the_separator_and_not_what_feeds_it(build):
    fdrd, batch = build("paper")
    fdrd.losses(batch)["modality"].backward()
    reached = {name.split(".")[1] for name, x in fdrd.network.named_parameters() if x.grad is not None}
    assert reached == {"separator", "spatial"}
