"""Every rival trains, and each has the mechanism that defines it."""

import math
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch
from torch.nn import functional

from fdrd.core import plugins
from fdrd.core.params import assigned
from fdrd.methods.rivals import cirl, mmd_aae, sagnet
from fdrd.model.adapter import ModalityClassifier
from fdrd.model.model import Model
from fdrd.model.network_files import load_network
from fdrd.model.scoring import Scorer
from fdrd.training.device import Device
from fdrd.training.driver import train_and_save
from fdrd.training.rival import rival_trainer
from tests.models import features_of

NAMES = [name for name in plugins.names("fdrd.methods.rivals") if name != "closed_form"]


@pytest.fixture
def rival(demo):
    """A method, and what it has seen of one batch at the given share of its training."""
    data, fold, params = demo

    def build(name, progress=0.9):
        trainer = rival_trainer(name, data, fold, params)
        method, seen = trainer.objective.eval(), []
        method.terms = lambda x: seen.append(x) or {}
        method.losses(replace(trainer.batch(0, 0), progress=progress))
        del method.terms
        return method, seen[0]

    return build


def gradient(loss, *tensors):
    found = torch.autograd.grad(loss, tensors, retain_graph=True, allow_unused=True, materialize_grads=True)
    return torch.cat([x.flatten() for x in found])


def with_margins(method, seen, target):
    """The loss, sample by sample. `target` gives the right class's cosine from its angle and the length."""
    total = 0
    for x, label, modality in zip(seen.identity, seen.labels, seen.modality, strict=True):
        cosines = functional.cosine_similarity(x[None], method.classifier.weight).tolist()
        cosines[label] = target(math.acos(cosines[label]), x.norm().item())
        odds = [
            math.exp(64 * c)
            for c, allowed in zip(cosines, method.softmax_mask[modality], strict=True)
            if allowed
        ]
        total += math.log(sum(odds)) - 64 * cosines[label]
    return pytest.approx(total / len(seen.labels), rel=2e-3)


def test_all_of_table_one_is_here():
    assert len(NAMES) == 12


@pytest.mark.parametrize("cached", [0, 4])
@pytest.mark.parametrize("name", NAMES)
def test_a_few_steps_move_the_backbone_and_leave_a_model_to_export(name, cached, demo, remade, tmp_path):
    data, fold, params = demo
    data = replace(remade(cached) if cached else data, device=Device.best())
    trainer = rival_trainer(name, data, fold, assigned(params, {"stage1.epochs": 1, "stage2.epochs": 1}))
    before, scorer = trainer.objective.network.body[-1].weight.clone(), Scorer(params, data.manifest)
    train_and_save(trainer, tmp_path / "w", tmp_path, lambda *_: None)
    network = load_network(tmp_path / "w", data.backbone, data.size, cached)
    assert not torch.equal(network.body[-1].weight, before.cpu())
    features = features_of(trainer.objective.network, data)
    expected = scorer.adapted(features, fold)
    assert all(x["rank1"] > 60 for x in scorer.score(expected, fold).values())

    classifier, rows = ModalityClassifier.fit(features, scorer.modality), np.arange(0, len(expected), 17)
    Model(network, {}, scorer.adapter(features, fold), classifier, mirror=True).export(tmp_path / "graph")
    feed = {"crops": data.crops.rows[rows], "modality": data.manifest.modality[rows]}
    exported, _ = onnxruntime.InferenceSession(tmp_path / "graph").run(None, feed)
    assert (exported * expected[rows]).sum(1).min() > 0.99


def test_center_loss_pulls_to_centres_that_follow_their_samples(rival):
    method, seen = rival("center_loss")
    before = (seen.identity - method.centres[seen.labels]).square().sum(1).mean().item()
    first, second = (method.terms(seen)["centre"].item() for _ in range(2))
    assert first == pytest.approx(0.008 * before / 2, rel=1e-4)
    assert second < 0.9 * first


def test_cosface_takes_its_margin_from_the_cosine(rival):
    method, seen = rival("cosface")
    assert method.terms(seen)["identity"].item() == with_margins(
        method, seen, lambda t, _: math.cos(t) - 0.35
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_arcface_adds_its_margin_to_the_angle_up_to_pi(rival, sign):
    method, seen = rival("arcface")
    seen = replace(seen, identity=sign * seen.identity)
    expected = with_margins(
        method,
        seen,
        lambda t, _: math.cos(t + 0.5) if t + 0.5 < math.pi else math.cos(t) - 0.5 * math.sin(0.5),
    )
    assert method.terms(seen)["identity"].item() == expected


def test_magfaces_margin_grows_with_a_length_that_keeps_its_gradient(rival):
    method, seen = rival("magface")

    def target(angle, length):
        margin = 0.45 + 0.0035 * (min(max(length * 8**0.5, 10), 110) - 10)
        return math.cos(angle + margin if angle < math.pi / 2 else angle)  # none past a right angle

    terms = method.terms(seen)
    assert terms["identity"].item() == with_margins(method, seen, target)
    outwards = {name: gradient(term, seen.identity) @ seen.identity.flatten() for name, term in terms.items()}
    assert outwards["identity"] > 1e-3 > 0 > outwards["magnitude"]


def test_adafaces_margin_goes_by_a_length_that_has_no_gradient(rival):
    method, seen = rival("adaface", progress=0)
    lengths = seen.identity.detach().norm(dim=1).double().numpy()

    def target(angle, length):
        quality = min(max(0.333 * (length - lengths.mean()) / (lengths.std(ddof=1) + 1e-3), -1), 1)
        return math.cos(max(angle - 0.4 * quality, 0)) - 0.4 * (1 + quality)

    loss = method.terms(seen)["identity"]
    assert loss.item() == with_margins(method, seen, target)
    assert abs(gradient(loss, seen.identity) @ seen.identity.flatten()) < 1e-3


def test_dann_reverses_the_modality_gradient_along_a_ramp(rival):
    method, seen = rival("dann", progress=0.1)
    plain = 0.1 * functional.binary_cross_entropy_with_logits(
        method.adversary(seen.identity)[:, 0], seen.modality.float()
    )
    term, ramp = method.terms(seen)["adversary"], 2 / (1 + math.exp(-1)) - 1
    for tensor, factor in ((seen.identity, -ramp), (method.adversary[0].weight, 1)):
        torch.testing.assert_close(
            gradient(term, tensor), factor * gradient(plain, tensor), rtol=1e-3, atol=1e-9
        )


def test_mmd_aae_matches_the_modalities_and_plays_against_a_prior(rival):
    method, seen = rival("mmd_aae")
    a = torch.randn(64, 8)
    assert mmd_aae.discrepancy(torch.cat([a, a])) < 1e-5 < 0.05 < mmd_aae.discrepancy(torch.cat([a, 3 * a]))
    method.decoder.reset_parameters()
    terms, players = method.terms(seen), (seen.identity, method.discriminator[0].weight)
    reach = {name: [bool(gradient(term, x).any()) for x in players] for name, term in terms.items()}
    assert reach.pop("discriminator") == [False, True]
    assert reach == {name: [True, False] for name in ("identity", "reconstruction", "mmd", "adversary")}


def test_cavinet_has_a_tower_for_each_modality_and_keeps_private_weights_orthogonal(rival):
    method, seen = rival("cavinet")
    towers = method.network.other_body[0].weight, method.network.body[0].weight
    reach = [[bool(gradient(half.sum(), x).any()) for x in towers] for half in seen.maps.chunk(2)]
    assert reach == [[True, False], [False, True]]
    apart = method.terms(seen)
    shared = method.network.head.reduce.weight.data.flatten(1)
    unused = torch.linalg.svd(shared).Vh[len(shared) :]  # the directions that the shared projection leaves
    penalties = []
    for weight in (torch.ones(len(shared), len(unused)) @ unused, shared):
        for private in method.private:
            private.weight.data = weight
        penalties.append(method.terms(seen)["orthogonality"].item())
    assert penalties[0] < 1e-4 < apart["orthogonality"]
    assert penalties[1] > 1.3 * apart["orthogonality"]
    assert (
        method.terms(replace(seen, identity=torch.randn_like(seen.identity)))["verification"]
        > apart["verification"]
    )


@pytest.mark.parametrize("hard", [1, 2])
def test_multitask_moves_weight_to_the_hardest_task(rival, hard):
    method, seen = rival("multitask")
    method.heads[hard - 1].weight.data.neg_()
    method.weigher.weight.data.zero_()
    method.weigher.bias.data.fill_(1)
    terms = method.terms(seen)
    assert gradient(terms["task_weights"], method.weigher.bias).argmin() == hard
    assert not gradient(terms["tasks"], method.weigher.bias).any()
    assert all(gradient(terms["tasks"], branch[0][0].weight).any() for branch in method.branches)


def test_sagnet_mixes_styles_in_training_and_turns_only_the_gain_against_style(rival):
    method, seen = rival("sagnet")
    assert not torch.allclose(seen.maps, method.network.blocks(seen.batch.inputs), atol=1e-2)
    maps = torch.randn(8, 4, 9, 9) * torch.arange(1, 9).view(8, 1, 1, 1)
    contents = [functional.instance_norm(x) for x in (maps, sagnet.mixed_styles(maps))]
    torch.testing.assert_close(*contents, atol=1e-3, rtol=0)
    term = method.terms(seen)["adversary"]
    reached = {name.rpartition(".")[2] for name, x in method.named_parameters() if gradient(term, x).any()}
    assert reached == {"scale", "shift"}


@pytest.mark.parametrize(("margin", "rises"), [(0, True), (5, False)])
def test_ddgs_multiplier_follows_its_constraint_between_pictures_of_one_person(rival, margin, rises):
    method, seen = rival("ddg")
    method.settings = method.settings.model_copy(update={"margin": margin})
    assert torch.equal(seen.labels[::2], seen.labels[1::2])
    assert not torch.equal(seen.batch.samples[::2], seen.batch.samples[1::2])
    terms = method.terms(seen)
    assert method.multiplier > 0.5 if rises else method.multiplier < 0.5
    assert gradient(terms["constraint"], seen.identity).any() == rises
    assert gradient(terms["swapped_identity"], method.network.body[0].weight).any()


def test_cirl_keeps_phase_rewards_independence_and_sets_its_masker_apart(rival):
    method, seen = rival("cirl")
    pictures = 0.1 * torch.randn(8, 3, 16, 16)
    ratio = torch.fft.rfft2(cirl.mixed_amplitudes(pictures)) / torch.fft.rfft2(pictures)
    assert ratio.angle().abs().max() < 0.01 < ratio.abs().std()
    x = torch.randn(500, 6)
    assert (
        cirl.factorisation(x, x)
        < 1e-4
        < cirl.factorisation(*[x[:, [0] * 6]] * 2)
        < cirl.factorisation(x, x.roll(1, 0))
    )
    terms, players = method.terms(seen), (seen.identity, method.masker[0].weight)
    reach = {name: [bool(gradient(term, x).any()) for x in players] for name, term in terms.items()}
    assert reach == {"identity": [True, False], "factorisation": [True, False], "masker": [False, True]}
