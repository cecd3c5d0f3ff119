import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

from fdrd.datasets.demo import draw
from fdrd.inference.gallery import Gallery

SPOILT = {
    "too blurred": lambda x: x.filter(ImageFilter.GaussianBlur(0.06 * x.width)),
    "too small": lambda x: x.resize((20, 20)),
    "blank": lambda x: x.point(lambda shade: 180 + shade // 128),
}


def spoilt(flaw, person):
    return SPOILT[flaw](Image.fromarray(draw(person, "photo", 0)))


@pytest.mark.parametrize("flaw", SPOILT)
def test_a_flawed_face_is_called_so_and_is_neither_named_nor_enrolled(recognizer, gallery, flaw):
    picture = spoilt(flaw, 503)
    (failure,) = recognizer.enroll({"Ada": picture}, gallery, cropped=True).failures
    assert flaw in failure.reason
    assert "Ada" not in Gallery(gallery).people()
    verified = recognizer.verify(picture, picture, cropped=True, far=0.5)
    assert (verified.same, verified.flaws) == (False, (flaw, flaw))

    assert recognizer.enroll({"Ada": picture}, gallery, cropped=True, fallback=True).added == 1
    (found,) = recognizer.identify(picture, gallery, cropped=True, far=0.5).results
    assert (found.matches[0].identity, found.identity, found.status) == ("Ada", "unknown", flaw)


def test_grain_does_not_hide_a_blur_and_faded_ink_is_no_flaw(recognizer):
    grain = np.random.default_rng(0).normal(0, 4, (512, 512, 1))
    blurred = np.asarray(spoilt("too blurred", 503).resize((512, 512))) + grain
    faded = 200 + draw(503, "caricature", 0) // 6
    found = recognizer.embed([blurred.clip(0, 255).astype(np.uint8), faded], cropped=True).results
    assert [face.flaw for face in found] == ["too blurred", None]


def test_the_commands_name_the_flaw(here, gallery):
    spoilt("too blurred", 503).save(here.root / "a.png")
    options = "--cropped", "--demo"
    out = here.run("fdrd", "verify", "a.png", "cartoons/demo_00500/000.jpg", *options).stdout
    assert out == "cannot tell: the face in a.png is too blurred\n"
    done = here.run("fdrd", "identify", "a.png", "--gallery", gallery, "--csv", "/dev/stdout", *options)
    row = next(csv.DictReader(io.StringIO(done.stdout)))
    assert (row["identity"], row["status"], row["probability"]) == ("unknown", "too blurred", "0.000")
    assert ": too blurred" in done.stderr
