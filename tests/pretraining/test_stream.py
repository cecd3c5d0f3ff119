import numpy as np

from fdrd.core import layout
from fdrd.datasets.demo import draw_people
from fdrd.pretraining import stream
from fdrd.pretraining.corpus import open_corpus


def test_a_later_attempt_looks_for_faces_only_in_the_parts_that_are_missing(trained, tmp_path, monkeypatch):
    draw_people(tmp_path / "photos", "photo", range(5), 2)
    pictures, detector = list(open_corpus(tmp_path / "photos").pictures), trained.root / layout.DETECTOR
    whole = stream.open_stream(pictures, detector, tmp_path / "whole")[np.arange(10)]
    monkeypatch.setattr(stream, "PART", 4)
    assert (stream.open_stream(pictures, detector, tmp_path / "parts")[np.arange(10)] == whole).all()

    (tmp_path / "parts/4.npy").unlink()
    resumed = stream.open_stream([b"no picture"] * 10, detector, tmp_path / "parts")
    assert resumed.readable.tolist() == [0, 1, 2, 3, 8, 9]
