from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.errors import UserError
from fdrd.protocols.audit import audit, audit_people
from fdrd.protocols.drawn import SplitParams, drawn_rounds, final_fold
from tests.manifests import manifest_of

SOME = st.integers(1, 3)
PAIRED = st.lists(st.tuples(SOME, SOME), min_size=4, max_size=20)
SINGLE = st.lists(st.sampled_from([(2, 0), (0, 1)]), max_size=8)
TEN = SplitParams(rounds=10, seed=0, only=[])


@given(PAIRED, SINGLE, st.integers(0, 99))
def test_a_round_is_unpaired_and_uses_every_picture_once(paired, single, seed):
    manifest = manifest_of(paired + single)
    for fold in drawn_rounds(manifest, SplitParams(rounds=2, seed=seed, only=[])):
        training, trials = fold.training_rows(manifest), fold.trials(manifest)
        assert not set(fold.train["caricature"]) & set(fold.train["photo"])
        assert sorted(np.concatenate([training, *(trial.probes for trial in trials)])) == list(
            range(len(manifest))
        )
        assert sorted(map(len, fold.probe.values())) == [len(paired) // 2, (len(paired) + 1) // 2]
        for trial in trials:
            assert set(trial.gallery) <= set(training)
            assert set(manifest.person[trial.probes]) == set(manifest.person[trial.gallery])
        audit(fold, manifest)


@given(PAIRED, SINGLE)
def test_the_final_fold_holds_out_a_fifth_of_the_people_whole(paired, single):
    manifest = manifest_of(paired + single)
    fold = final_fold(manifest, 0)
    training = fold.training_rows(manifest)
    trained = np.isin(manifest.person, manifest.person[training])
    assert sorted(training) == np.flatnonzero(trained).tolist()
    assert len(set(manifest.person[~trained])) == pytest.approx(len(manifest.people) / 5, abs=1.3)
    audit(fold, manifest)


def test_rounds_differ_by_number_and_seed_but_not_by_being_run_in_parts():
    manifest = manifest_of([(1, 1)] * 40)
    rounds = drawn_rounds(manifest, TEN)
    other_seed = drawn_rounds(manifest, SplitParams(rounds=10, seed=1, only=[]))
    assert len({str(fold.train) for fold in rounds + other_seed}) == 20
    assert drawn_rounds(manifest, SplitParams(rounds=10, seed=0, only=[7, 3])) == [rounds[2], rounds[6]]


def test_with_too_few_pairs_everything_trains():
    manifest = manifest_of([(2, 2), (2, 0), (0, 2)])
    (fold,) = drawn_rounds(manifest, TEN)
    assert (len(fold.training_rows(manifest)), fold.trials(manifest)) == (len(manifest), [])


def test_the_audit_catches_a_probe_or_its_copy_in_training():
    manifest = manifest_of([(2, 2)] * 6)
    fold = drawn_rounds(manifest, TEN)[0]
    with pytest.raises(UserError, match="leaks"):
        audit(replace(fold, train=dict.fromkeys(fold.train, manifest.people)), manifest)
    manifest.digests[fold.trials(manifest)[0].probes[0]] = manifest.digests[fold.training_rows(manifest)[0]]
    with pytest.raises(UserError, match="same bytes"):
        audit(fold, manifest)


@given(st.integers(4, 30), st.integers(0, 3), st.integers(0, 99))
def test_paired_rounds_test_only_strangers(people, gallery, seed):
    manifest = manifest_of([(2, 3)] * people + [(1, 0), (0, 1)])
    params = SplitParams(protocol="paired", rounds=2, seed=seed, only=[], gallery_pictures=gallery)
    for fold in drawn_rounds(manifest, params):
        audit(fold, manifest)
        audit_people(fold)
        tested = people - people // 2
        assert len(fold.training_rows(manifest)) == 5 * (people // 2) + 2
        sizes = [(len(trial.probes), len(trial.gallery)) for trial in fold.trials(manifest)]
        assert sizes == [(2 * tested, (gallery or 3) * tested), (3 * tested, min(gallery or 2, 2) * tested)]


def test_paired_rounds_take_the_numbers_asked_for_or_refuse():
    manifest = manifest_of([(1, 1)] * 10)
    params = SplitParams(protocol="paired", rounds=1, seed=0, only=[], train_people=3, test_people=4)
    (fold,) = drawn_rounds(manifest, params)
    assert [len(side["photo"]) for side in (fold.train, fold.probe)] == [3, 4]
    with pytest.raises(UserError, match="need 11 people"):
        drawn_rounds(manifest, params.model_copy(update={"test_people": 8}))
    with pytest.raises(UserError, match="both trains and is tested"):
        audit_people(drawn_rounds(manifest, TEN)[0])


def test_a_fingerprint_changes_with_the_split_and_with_the_pictures():
    manifest = manifest_of([(2, 2)] * 12)
    first, second, *_ = drawn_rounds(manifest, TEN)
    edited = replace(manifest, digests=["other", *manifest.digests[1:]])
    assert len({first.fingerprint(manifest), second.fingerprint(manifest), first.fingerprint(edited)}) == 3
