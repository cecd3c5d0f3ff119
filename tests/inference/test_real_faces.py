"""A bundle from portraits, with each detector, on the pages that people really have."""

import csv
import os
import sys

import numpy as np
import pytest
from PIL import Image, ImageOps

from fdrd import Recognizer
from tests.pictures import paged
from tests.project import Project


@pytest.fixture(scope="module", params=["scrfd", "retinaface"])
def made(request, shared, detectors, real_faces, once):
    def fill(root):
        weights = ["--weights", *shared.glob("models/*.safetensors"), "--detector", detectors[request.param]]
        Project(root).run("fdrd", "bundle", real_faces / "photo", "--out", "model", *weights, status=(0, 1))
        assert Recognizer(root / "model").enroll(real_faces / "photo", root / "g").added >= 50

    return once(f"portraits-{request.param}", fill)


@pytest.fixture(scope="module")
def real(made):
    return Recognizer(made / "model")


@pytest.fixture(scope="module")
def photos(real_faces):
    return {
        file.parent.name: Image.open(file).convert("RGB") for file in sorted(real_faces.glob("photo/*/0.jpg"))
    }


def side_by_side(smaller, larger):
    page = Image.new("RGB", (640, 320), "grey")
    page.paste(ImageOps.contain(smaller, (220, 220)), (30, 40))
    page.paste(ImageOps.contain(larger, (310, 310)), (320, 5))
    return page


def test_portraits_alone_give_a_bundle_that_knows_real_faces(made, real, real_faces, photos, tmp_path):
    from sklearn.datasets import load_sample_images

    found = real.identify(real_faces / "caricature", made / "g").results
    assert np.mean([f"/{x.matches[0].identity}/" in x.face.source for x in found]) > 0.6
    assert real.identify(load_sample_images().images, made / "g").results == []

    photo = next(iter(photos.values()))
    copies = {"a.gif": photo, "b.webp": photo, "c.jpg": photo.convert("CMYK"), "d.tiff": photo.convert("L")}
    for name, copy in copies.items():
        copy.save(tmp_path / name)
        assert real.verify(photo, tmp_path / name).score > 0.85


@pytest.mark.parametrize("options", [{}, {"cropped": True}], ids=["found", "cropped"])
def test_a_turned_picture_gives_the_features_of_the_upright_one(real, photos, options):
    for photo in list(photos.values())[:5]:
        if options:
            photo = photo.crop(real.embed(photo).results[0].box)
        upright, *turned = real.embed([np.rot90(photo, turns) for turns in range(4)], **options).results
        assert [face.features @ upright.features for face in turned] == pytest.approx([1] * 3, abs=1e-3)


def test_a_page_of_two_is_enrolled_only_by_its_boxes(real, photos, tmp_path):
    (first, smaller), (second, larger) = list(photos.items())[:2]
    side_by_side(smaller, larger).save(page := tmp_path / "page.png")
    (failure,) = real.enroll({first: page}, tmp_path / "g").failures
    assert "none is clearly the main one" in failure.reason
    assert not (tmp_path / "g").exists()

    boxes = sorted(face.box for face in real.embed(page, all_faces=True).results)
    with (tmp_path / "people.csv").open("w") as table:
        rows = [["page.png", name, *box] for name, box in zip((first, second), boxes, strict=True)]
        csv.writer(table).writerows([["path", "identity", "left", "top", "right", "bottom"], *rows])
    assert real.enroll(tmp_path / "people.csv", tmp_path / "g").added == 2
    assert [x.identity for x in real.identify([smaller, larger], tmp_path / "g").results] == [first, second]


def test_a_box_on_a_turned_page_of_a_pdf_gives_the_face_that_was_found_there(real, photos):
    pages = [np.rot90(photo) for photo in list(photos.values())[:2]]
    found = real.embed(pdf := paged("PDF", *pages, quality=95)).results[1]
    (boxed,) = real.embed(pdf, box=found.box, page=2).results
    assert (found.page, boxed.page, boxed.box) == (2, 2, found.box)
    assert boxed.features @ found.features > 0.95


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's count of memory")
def test_scans_of_150_megapixels_take_under_3_gb_however_many_cores_there_are(made, photos, once):
    name, photo = next(iter(photos.items()))

    def fill(root):
        page = Image.new("RGBA", (15_000, 10_000), "white")
        page.paste(photo, (9000, 7000))
        page.save(root / "0.png", compress_level=1)
        for copy in (1, 2, 3):
            os.link(root / "0.png", root / f"{copy}.png")

    program = (
        "import os, sys; os.sched_getaffinity = lambda _: range(64); from fdrd import Recognizer\n"
        "print(*(x.identity for x in Recognizer('model').identify(sys.argv[1], 'g').results))\n"
        "print(next(x for x in open('/proc/self/status') if 'VmHWM' in x).split()[1])"
    )
    names, kilobytes = Project(made).run("python", "-c", program, once("scans", fill)).stdout.splitlines()
    assert names.split() == [name] * 4
    assert int(kilobytes) * 1024 < 3e9
