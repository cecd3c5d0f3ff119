import numpy as np
import pytest
import torch

from fdrd.core.onnx_session import open_session
from fdrd.model.adapter import Adapter, ModalityClassifier, PostParams
from fdrd.model.model import export_onnx
from fdrd.model.scoring import Scorer
from fdrd.model.whitening import pair_covariance, within_whitener
from fdrd.protocols.drawn import SplitParams, drawn_rounds
from tests.manifests import manifest_of

POST = {"mirror": False, "centre": True, "whiten": True, "shrinkage": 1, "detail_shrinkage": 1}
NAMES = ("backbone/identity", "backbone/detail", "other/identity")
MANIFEST = manifest_of([(10, 10)] * 100)
(FOLD,) = drawn_rounds(MANIFEST, SplitParams(rounds=1, seed=0, only=[]))


@pytest.fixture
def features():
    torch.manual_seed(0)
    return {name: torch.randn(100, 16)[MANIFEST.person] + 0.5 * torch.randn(2000, 16) for name in NAMES}


def scorer(**post):
    return Scorer({"post": POST | post, "evaluate": {"centres": 3}}, MANIFEST)


def test_the_whitener_inverts_the_shrunk_within_person_covariance():
    torch.manual_seed(0)
    person, features = torch.arange(60) // 6, torch.randn(60, 5) @ torch.randn(5, 5)
    covariance = sum(np.cov(features[person == p].T) for p in range(10))
    expected = np.linalg.inv(covariance / np.linalg.eigvalsh(covariance).mean() + 2 * np.eye(5))
    whitener = within_whitener(features, person, 2)
    assert (whitener @ whitener.T).numpy() == pytest.approx(expected, abs=1e-5)
    assert torch.equal(within_whitener(features, torch.arange(60), 2), torch.eye(5))


def test_between_adds_that_share_of_the_covariance_of_peoples_means():
    torch.manual_seed(0)
    person = torch.arange(60) // 6
    features = torch.randn(60, 5) + (torch.randn(10, 5) * torch.arange(5))[person] + 3
    within = np.mean([np.cov(features[person == p].T) for p in range(10)], axis=0)
    covariance = within + 0.3 * np.cov(features.view(10, 6, 5).mean(1).T, ddof=0)
    expected = np.linalg.inv(covariance / np.linalg.eigvalsh(covariance).mean() + 2 * np.eye(5))
    whitener = within_whitener(features, person, 2, between=0.3)
    assert (whitener @ whitener.T).numpy() == pytest.approx(expected, abs=1e-5)
    assert torch.equal(within_whitener(features, torch.arange(60), 2, between=0.3), torch.eye(5))


@pytest.mark.parametrize("part", ["identity", "detail"])
def test_between_parts_people_who_share_a_broad_trait(features, part):
    trait = torch.from_numpy(MANIFEST.person % 2)
    features["other/identity"][:, 0] += 10 * trait
    alike = (trait[:, None] == trait).numpy() & (MANIFEST.person[:, None] != MANIFEST.person)

    def look_alikes_cosine(between):
        share = {"shrinkage": 0.1, "detail": 1, "detail_shrinkage": 0.1, "between": between}
        adapting = scorer(weight=0, experts={"other": share})
        adapted = adapting.adapted({f"other/{part}": features["other/identity"]}, FOLD)
        return (adapted @ adapted.T)[alike].mean()

    assert look_alikes_cosine(1) < look_alikes_cosine(0) / 2


def test_the_adapter_is_blind_to_probes(features):
    narrowing, kept = scorer(detail=0.8, width=20), {name: x.clone() for name, x in features.items()}
    before = narrowing.adapter(features, FOLD)(kept, narrowing.modality)
    for trial in FOLD.trials(MANIFEST):
        for x in features.values():
            x[trial.probes] = 1
    assert before.shape == (len(MANIFEST), 20)
    assert torch.equal(narrowing.adapter(features, FOLD)(kept, narrowing.modality), before)


def test_a_data_set_is_adapted_in_blocks_as_it_would_be_at_once(features):
    adapting = scorer(detail=0.8, width=20, quality=2, photo_quality=0)
    at_once = adapting.adapter(features, FOLD)(features, adapting.modality)
    assert adapting.adapted(features, FOLD) == pytest.approx(at_once.numpy(), abs=1e-5)


def test_each_part_counts_by_the_square_of_its_weight(features):
    def cosines(features, **post):
        adapted = scorer(**post).adapted(features, FOLD)[:50]
        return adapted @ adapted.T

    identity, detail, other = (cosines({NAMES[0]: features[name]}) for name in NAMES)
    joined = cosines(features, weight=2, detail=0.25, experts={"other": {"weight": 3, "shrinkage": 1}})
    assert joined == pytest.approx((4 * identity + 0.25 * detail + 9 * other) / 13.25, abs=1e-5)
    assert cosines(features, weight=0, experts={"other": {"shrinkage": 1}}) == pytest.approx(other, abs=1e-5)


@pytest.mark.parametrize(("pictures", "width"), [(4, 120), (95, 120), (96, 24)])
def test_features_are_narrowed_only_if_the_pictures_can_span_them(pictures, width):
    rows, params = torch.arange(pictures), PostParams(**POST, detail=1, width=24)
    features = {name: torch.randn(pictures, size) for name, size in zip(NAMES, (20, 100), strict=False)}
    assert Adapter.fit(features, rows, rows % 2, params)(features, rows % 2).shape[1] == width


def test_the_modality_is_told_without_the_features_that_depend_on_it(features):
    modality = torch.from_numpy(MANIFEST.modality)
    features["other/identity"][:, 0] += 12 * (2 * modality - 1)
    classifier = ModalityClassifier.fit(features, modality)
    del features["backbone/identity"]
    assert (classifier(features) == modality).float().mean() > 0.99


@pytest.mark.parametrize(
    ("powers", "left"),
    [
        ({"quality": 2}, (1 / 4, 1 / 4)),
        ({"quality": 2, "photo_quality": 0}, (1 / 4, 1)),
        ({"photo_quality": 1}, (1, 1 / 2)),
    ],
)
def test_a_short_feature_leaves_more_to_the_other_experts(features, powers, left):
    adapting = scorer(experts={"other": {"shrinkage": 1, **powers}})
    adapter = adapting.adapter(features, FOLD)

    def share(features):
        own, other = adapter(features, adapting.modality).chunk(2, 1)
        return other.norm(dim=1) / own.norm(dim=1)

    halved = features | {"other/identity": features["other/identity"] / 2}
    assert share(features).median() == pytest.approx(1, abs=0.1)
    torch.testing.assert_close(share(halved), share(features) * torch.tensor(left)[adapting.modality])


def test_an_exported_part_weighs_each_picture_by_its_own_modalitys_power(features, tmp_path):
    adapting = scorer(quality=2, photo_quality=0)
    (part,) = adapting.adapter(features, FOLD).adapted
    own, modality = features["backbone/identity"], adapting.modality
    export_onnx(part, {"own": own[:3], "modality": modality[:3]}, ["adapted"], tmp_path / "part.onnx")
    (found,) = open_session(tmp_path / "part.onnx").run(
        None, {"own": own.numpy(), "modality": modality.numpy()}
    )
    assert found == pytest.approx(part(own, modality).numpy(), abs=1e-5)


def test_generated_pairs_count_as_people_of_two_pictures_less_what_all_pairs_share():
    torch.manual_seed(0)
    features, person = torch.randn(40, 6), torch.arange(40) // 2
    gaps = torch.randn(20, 6) * torch.arange(1, 7)
    gaps -= gaps.mean(0)
    pairs = torch.stack([gaps, torch.zeros(20, 6)], 1).flatten(0, 1) + torch.randn(20, 6).repeat_interleave(
        2, 0
    )
    as_people = within_whitener(torch.cat([features, pairs]), torch.arange(80) // 2, 0.5)
    pairs[::2] += 7
    generated = pair_covariance(pairs, within=19 / 20, between=0)
    torch.testing.assert_close(within_whitener(features, person, 0.5, generated), as_people)
