"""DVG's terms, worked one pair at a time, and its pairs on disk."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import linalg
from torch.distributions import Normal, kl_divergence
from torch.nn import functional

from fdrd.core.errors import UserError
from fdrd.core.params import assigned
from fdrd.methods.dvg.autoencoder import Decoder, Doubling, InstanceNorm
from fdrd.methods.dvg.generator import IDENTITY_TERMS, generator_trainer
from fdrd.methods.dvg.measures import frechet_distance
from fdrd.methods.dvg.pairing import likest_photo
from fdrd.methods.dvg.pairs import Pairs, from_noise, write_pairs
from fdrd.methods.dvg.params import GeneratorParams, GeneratorWeights
from fdrd.methods.dvg.recogniser import recogniser_trainer
from fdrd.model.network import Network, NetworkParams
from fdrd.protocols.drawn import SplitParams, drawn_rounds
from fdrd.training.task import Task

TERMS = list(GeneratorWeights.model_fields)


@pytest.fixture
def paired(demo):
    data, _, params = demo
    fold = drawn_rounds(data.manifest, SplitParams(protocol="paired", rounds=1, seed=0, only=[]))[0]
    settings = {f"dvg_generator.weights.{term}": 1 for term in TERMS}
    settings |= {"dvg_generator.batch": 4, "dvg_generator.judged": 4, "dvg_generator.warm_up": 0}
    return data, fold, assigned(params, settings)


def generation(data, fold, params):
    trainer = generator_trainer(data, fold, params)
    return trainer.objective, trainer.batch(0, 0)


def test_an_unpaired_split_is_refused_with_the_reason(demo):
    with pytest.raises(UserError, match="people who train in both modalities"):
        generation(*demo)


@pytest.mark.parametrize("most", [0, 2])
def test_a_pair_is_one_training_person_in_the_two_modalities(paired, most):
    data, fold, params = paired
    batch = generation(data, fold, assigned(params, {"dvg_generator.pairs_a_person": most}))[1]
    rows = fold.training_rows(data.manifest)[batch.samples]
    assert (data.manifest.modality[rows] == [0, 1]).all()
    assert (np.diff(data.manifest.person[rows]) == 0).all()
    colours = data.crops.rows[rows[2]].mean((1, 2)).ravel() / 255
    assert batch.inputs[2].mean((1, 2)).numpy() == pytest.approx(colours, abs=0.01)


def test_fixed_pairs_are_each_persons_most_alike_and_share_no_picture():
    labels = np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 2])
    photo = np.array([0, 0, 0, 1, 1, 1, 0, 1, 1, 0], bool)
    angles = np.radians([0, 3, 90, 1, 30, 170, 1, 60, 40, 1])
    firsts, partners = likest_photo(labels, photo, np.column_stack([np.cos(angles), np.sin(angles)]), 2)
    assert dict(zip(firsts, partners(firsts), strict=True)) == {0: 3, 1: 4, 6: 8}


def test_one_pair_a_person_is_all_that_the_generator_sees(paired):
    data, fold, params = paired
    trainer = generator_trainer(data, fold, assigned(params, {"dvg_generator.pairs_a_person": 1}))
    seen = torch.cat([trainer.batch(step, 0).samples for step in range(40)]).unique(dim=0)
    labels = fold.training_labels(data.manifest)
    assert sorted(labels[seen[:, 0]]) == sorted(set(labels))


def test_training_the_generator_leaves_the_shared_backbone_where_it_was(paired):
    generation(*paired)[0].to("meta")
    assert all(tensor.is_cpu for tensor in paired[0].backbone.state_dict().values())


@torch.no_grad()
def test_the_generators_terms_are_its_equations(paired):
    method, batch = generation(*paired)
    torch.nn.init.normal_(method.autoencoder.encoders[0][-1].bias)
    torch.manual_seed(3)
    got = method.losses(batch)
    torch.manual_seed(3)
    noise = torch.randn_like(method.autoencoder.encode(batch.inputs)[0])
    prior, expected, new = torch.randn(4, noise.shape[2]), defaultdict(float), []
    for n, pair in enumerate(batch.inputs):
        mean, log_variance = (x[0] for x in method.autoencoder.encode(pair[None]))
        deviation = log_variance.exp().sqrt()
        restored = method.autoencoder.decoder((mean + deviation * noise[n]).view(1, -1))[0]
        sampled = method.autoencoder.decoder.from_noise(prior[n][None])[0]
        first, second = method.recogniser(restored.view(2, 3, 32, 32))
        originals = method.recogniser(pair.view(2, 3, 32, 32))
        new.append(method.recogniser(sampled[None, 3:])[0])
        expected["reconstruction"] += (restored - pair).square().sum() / 8
        expected["kl"] += kl_divergence(Normal(mean, deviation), Normal(0, 1)).sum() / 8
        expected["alignment"] += (mean[0].dist(mean[1]) ** 2 + deviation[0].dist(deviation[1]) ** 2) / 8
        expected["identity_pair"] += first.dist(second) ** 2 / 4
        expected["identity_reconstruction"] += (
            first.dist(originals[0]) ** 2 + second.dist(originals[1]) ** 2
        ) / 4
        real, fake = (
            method.discriminator(x).sigmoid() for x in (pair[None], torch.stack([restored, sampled]))
        )
        expected["adversarial"] -= fake.log().mean() / 4
        expected["discriminator"] -= (real.log().mean() + (1 - fake).log().mean()) / 4
    expected["diversity"] = (
        -sum(new[n].dist(new[n - 1]) ** 2 / (prior[n] - prior[n - 1]).abs().mean() for n in range(4)) / 4
    )
    torch.testing.assert_close(got, dict(expected), rtol=2e-3, atol=1e-4)


def test_the_identity_terms_join_after_the_warm_up(paired):
    data, fold, params = paired
    alone = {f"dvg_generator.weights.{term}": int(term in IDENTITY_TERMS) for term in TERMS}
    params = assigned(params, alone | {"dvg_generator.steps": 10, "dvg_generator.warm_up": 0.3})
    trainer = generator_trainer(data, fold, params)
    silent = []
    for step in (2, 3):
        values = trainer.step(step)
        silent.append({term for term, value in zip(trainer.terms, values, strict=True) if not value})
    assert silent == [set(IDENTITY_TERMS), set()]


def test_the_fast_layers_are_the_usual_ones():
    torch.manual_seed(0)
    x = torch.randn(3, 4, 6, 6).contiguous(memory_format=torch.channels_last).requires_grad_()
    doubling, towards = Doubling(4, 5), torch.randn(3, 5, 12, 12)
    fast = InstanceNorm()(doubling(x))
    doubled = functional.interpolate(x, scale_factor=2)
    usual = functional.instance_norm(functional.conv2d(doubled, doubling.weight, padding=1), eps=1e-3)
    got, expected = ((y, *torch.autograd.grad(y, [x, doubling.weight], towards)) for y in (fast, usual))
    torch.testing.assert_close(got, expected, rtol=1e-3, atol=1e-4)


def test_each_term_trains_its_own_player(paired):
    method, batch = generation(*paired)
    for name, term in method.losses(batch).items():
        method.zero_grad()
        term.backward(retain_graph=True)
        moved = {
            key.partition(".")[0]
            for key, x in method.named_parameters()
            if x.grad is not None and x.grad.any()
        }
        assert moved == {"discriminator" if name == "discriminator" else "autoencoder"}, name


def test_a_stored_pair_is_the_decoders_for_one_code_and_the_recogniser_uses_the_pairing(paired, tmp_path):
    data, fold, params = paired
    torch.manual_seed(0)
    decoder = Decoder(GeneratorParams.parse(params))
    with torch.no_grad():  # both halves alike, so that pairs are true ones
        for tensor in decoder.layers[-1].parameters():
            tensor[:3] = tensor[3:]
        decoder.layers[-1].bias[0::3] += 2  # red, to tell the channels' order
    torch.manual_seed(7)
    write_pairs(tmp_path, from_noise(decoder, 40, data.device), 40)
    code = torch.randn(16, decoder.latent, generator=torch.Generator().manual_seed(7))[5]
    expected = decoder(torch.cat([code, code])[None]).view(2, 3, 32, 32).permute(0, 2, 3, 1)
    assert len(Pairs(tmp_path)) == 40
    assert (Pairs(tmp_path)[np.array([5])][:, 0] / 255 - expected).abs().mean() < 0.05

    def terms(**changes):
        trainer = recogniser_trainer(
            tmp_path.parent, data, replace(fold, name=tmp_path.name), assigned(params, changes)
        )
        return trainer.objective.losses(trainer.batch(0, 0))

    params = {key: value for key, value in params.items() if key not in ("model", "loss")} | {
        "model": {key: params["model"][key] for key in ("frozen", "fold_norm", "closed_form_start", "width")},
        "loss": {"scale": 16, "margin": 0.2, "weights": {"distillation": 1}},
    }
    assert terms()["pair"] < 0.8 * terms(**{"dvg_train.shuffle": True})["pair"]
    contrast = {"dvg_train.pair_weight": 0, "dvg_train.contrast_weight": 1}
    assert terms(**contrast)["contrast"] < terms(**contrast, **{"dvg_train.shuffle": True})["contrast"]
    assert set(terms(**{"dvg_train.pair_weight": 0})) == {"identity", "distillation"}


def test_the_frechet_distance_is_the_textbooks():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(50, 6)), random.normal(1, 2, size=(70, 6))
    first, second = np.cov(a.T), np.cov(b.T)
    expected = np.square(a.mean(0) - b.mean(0)).sum() + np.trace(
        first + second - 2 * linalg.sqrtm(first @ second)
    )
    assert frechet_distance(a, b) == pytest.approx(expected.real)


def test_a_width_of_0_keeps_every_channel(paired):
    data, fold, params = paired
    network = data.network(Network, NetworkParams(frozen=0, fold_norm=True, closed_form_start=True, width=0))
    closed = Task(data, fold, params).start(network.params.width, closed_form=True)
    channels = network.map_shape[0]
    assert network.head.reduce.out_channels == channels
    assert torch.linalg.matrix_rank(closed.reduce) == channels
