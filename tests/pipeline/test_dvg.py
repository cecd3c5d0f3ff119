"""`fdrd preset dvg`, on modalities and people with awkward names."""

import numpy as np
import onnxruntime

from fdrd import Recognizer
from fdrd.datasets.demo import draw, draw_people
from fdrd.methods.dvg.pairs import Pairs
from tests.browser import opened

INK, NAME = "ink $x^$ & <b>", "<img src=x onerror=alert(1)> | 100%"


def test_dvg_runs_instead_of_fdrd_through_to_a_report_and_a_bundle(project, tmp_path):
    for folder, style in ((INK, "caricature"), ("visible", "photo")):
        draw_people(tmp_path / "faces" / folder, style, range(20), 3)
        for number, person in enumerate(sorted((tmp_path / "faces" / folder).iterdir())):
            person.rename(person.with_name(f"{NAME} {number}"))
    short = {"dvg_train.steps": 20, "split.only": [1]}
    project.set({"data.name": "folder", "data.source": tmp_path / "faces"} | short, "dvg")
    ran = set(project.repro())
    assert {"dvg_generator", "dvg_sample", "dvg_train", "evaluate", "report", "bundle"} <= ran
    assert not ran & {"stage1", "stage2", "embed", "final", "views"}

    measures = project.json("metrics/generator.json")
    assert measures["within_pairs"] + 0.05 < measures["across_pairs"]
    assert measures["visible/diversity"] > 0.2 * measures["visible/real_diversity"]  # not one face
    client, runs = project.runs("dvg_measure")
    (child,) = [run for run in runs if run.info.run_name == "round-01"]
    assert [x.path for x in client.list_artifacts(child.info.run_id)] == ["samples-round-01.jpg"]
    project.run("fdrd", "save", "dvg")
    assert project.json("metrics/results/folder/dvg.json")["generator"] == measures

    with opened(project.root / "data/report/index.html") as page:
        assert page.locator("img[alt^='generated pairs']").count() == 1
        assert f"{INK} → visible" in page.locator("#comparison thead").inner_text()
        assert page.locator("#hardest tbody th").first.inner_text().startswith(NAME)
    assert r"\<img src=x onerror=alert(1)> \| 100%" in (project.root / "data/report/hardest.md").read_text()
    assert r"100\%" in (project.root / "data/report/hardest.tex").read_text()

    recognizer = Recognizer(project.root / "models/final", demo=True)
    own, other = (recognizer.verify(draw(50, "caricature", 0), draw(n, "photo", 0)).score for n in (50, 51))
    assert own > other
    recognizer.export(tmp_path / "model.onnx")
    assert onnxruntime.InferenceSession(tmp_path / "model.onnx").get_outputs()[0].name == "features"


def test_pairs_of_new_people_are_drawn_from_photos_and_reach_the_adapter(project, tmp_path):
    def matches():
        return project.json("data/scored/matches.json")

    draw_people(photos := tmp_path / "photos", "photo", range(500, 540), 1)
    (photos / "broken.jpg").write_bytes(b"no picture")
    few = {"dvg_photos.source": photos, "dvg_photos.count": 41, "dvg_sample.pairs": 60, "split.only": [1]}
    project.set(few | {"trunk.cached": 2, "pretrain.epochs": 2, "dvg_train.steps": 4}, "dvg-new-people")
    assert "has 40 readable pictures with a face" in project.refuses("dvc", "repro", "dvg_photos")
    project.set({"dvg_photos.count": 40})
    project.repro()

    drawn, taken = Pairs(project.root / "data/generated/round-01")[np.arange(60)].float().numpy()
    originals = np.load(project.root / "data/photos.npy")
    assert np.abs(taken - originals[np.arange(60) % 40]).mean() < 5  # as JPEG keeps them
    assert np.abs(drawn - taken).mean() > 10
    measures = project.json("metrics/generator.json")
    assert measures["within_pairs"] < measures["across_pairs"]

    with_pairs, bundled = matches(), project.json("metrics/final.json")["accuracy"]
    project.set({"post.within_pairs": 0, "post.between_pairs": 0})
    assert "dvg_train" not in project.repro()
    assert matches() != with_pairs
    assert project.json("metrics/final.json")["accuracy"]["tuned"] != bundled["tuned"]

    draw_people(photos, "photo", range(3), 1)  # the demo's own
    assert "a test picture could train" in project.refuses("dvc", "repro", "dvg_photos")
