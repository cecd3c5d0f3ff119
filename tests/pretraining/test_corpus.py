import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.errors import UserError
from fdrd.pretraining.corpus import open_corpus
from fdrd.pretraining.pairs import pair_accuracy, read_pairs
from tests.records import MAGIC, write_rec

WORDS = st.lists(st.sampled_from([b"face", MAGIC]), max_size=4).map(b"".join)
PICTURES = st.lists(st.tuples(WORDS, st.binary(min_size=1, max_size=3)).map(b"".join), min_size=2, max_size=6)


@given(PICTURES)
def test_a_rec_file_gives_back_its_pictures_and_not_its_identity_records(tmp_path_factory, pictures):
    folder, labels = tmp_path_factory.getbasetemp(), [number % 2 for number in range(len(pictures))]
    write_rec(folder, pictures, labels)
    corpus = open_corpus(folder)
    assert (list(corpus.pictures), corpus.labels.tolist()) == (pictures, labels)


def test_a_cut_off_rec_file_is_refused(tmp_path):
    write_rec(tmp_path, [struct.pack("100x")] * 4, [0, 0, 1, 1])
    (tmp_path / "train.rec").write_bytes((tmp_path / "train.rec").read_bytes()[:300])
    with pytest.raises(UserError, match="cut off"):
        open_corpus(tmp_path)


def test_a_folder_of_no_people_is_refused(tmp_path):
    with pytest.raises(UserError, match="one subfolder per person"):
        open_corpus(tmp_path)


def test_lfws_own_pairs_file(shared, tmp_path):
    text = (shared / "data/lists/lfw_pairs.txt").read_text()
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(UserError, match=r"line 2: .* no picture Abel_Pacheco_0001"):
        read_pairs(tmp_path)
    for cells in map(str.split, text.splitlines()[1:]):
        for name, number in ((cells[0], cells[1]), (cells[-2] if len(cells) == 4 else cells[0], cells[-1])):
            (tmp_path / f"{name}_{number:0>4}.jpg").touch()
    pairs = read_pairs(tmp_path)
    assert (pairs.folds, pairs.same.tolist()) == (10, ([True] * 300 + [False] * 300) * 10)


def test_a_fold_is_judged_at_the_other_folds_threshold():
    scores, same = np.array([0.9, 0.5, 0.9, 0.5, 0.6, 0.2]), np.array([True, False] * 3)
    assert pair_accuracy(scores, same, 3) == [100, 100, 50]
