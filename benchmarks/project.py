"""The folder in which the benchmarks run: a project, pictures, and a gallery for each ready model."""

import os
import shutil
import zipfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from PIL import Image

from benchmarks.detection import Layout, pages
from benchmarks.measure import stage, watch
from benchmarks.pictures import sample_of
from fdrd.datasets.demo import draw_dataset
from fdrd.inference.ready import READY
from fdrd.project.template import create_project

PAGES, PAGE = 8, Layout(3, 4, 790)  # about A4 at 300 dpi
REDUCTIONS = (1, 2, 4, 8)  # of the pictures on a mixed page


def _project(root: Path, *settings: str) -> Path:
    """On the pictures in the folder `few`, with the stages that all rounds share."""
    create_project(project := root / "project")
    settings = (f"data.source={root / 'few'}", "trunk.cached=0", "experts.joined=[]", *settings)
    watch(project, "fdrd", "preset", "folder", *(f"--set={setting}" for setting in settings))
    for name in ("check", "download", "detector", "align", "split", "pretrain", "untuned"):
        stage(project, name)
    return project


def prepare_offline(root: Path) -> tuple[Path, str]:
    """For the rows of networks, whose speed depends on neither the faces nor the weights."""
    from fdrd.networks.backbones.inception_resnet_v1 import InceptionResnet
    from fdrd.networks.state import save_tensors

    draw_dataset(root / "few", 12, 25)
    save_tensors(weights := root / "random.safetensors", InceptionResnet().tensors())
    settings = ("align.detector=foreground", f"pretrain.weights={weights}")
    return _project(root, *settings), "drawn faces, random weights"


def prepare(root: Path) -> tuple[Path, str]:
    """A project with 12 people aligned, about 3,000 pictures, pages of them, and the ready models."""
    weights = {}
    if shared := os.environ.get("FDRD_SHARED"):
        models, data = Path(shared, "models").resolve(), "CaVI, reduced to 224 px"
        weights = {
            "align": next(models.glob("retinaface*.onnx")),
            "pretrain": next(models.glob("*.safetensors")),
        }
        with zipfile.ZipFile(Path(shared, "data/cavi_reduced.zip")) as archive:
            names = [name for name in archive.namelist() if name.count("/") == 3 and name.endswith(".jpg")]
            few = sorted({name.split("/")[2] for name in names})[:12]
            archive.extractall(root / "many", names[::4])
            archive.extractall(root / "unpacked", [name for name in names if name.split("/")[2] in few])
        shutil.move(root / "unpacked/CaVI_Dataset", root / "few")
    else:
        data = "drawn faces"
        draw_dataset(root / "many", 100, 15)
        draw_dataset(root / "few", 12, 25)
    project = _project(root, *(f"{section}.weights={file}" for section, file in weights.items()))
    portraits = root / "portraits"
    for person in sorted(max((root / "few").iterdir(), key=str).iterdir())[:4]:
        (portraits / person.name).mkdir(parents=True)
        shutil.copy(min(person.iterdir()), portraits / person.name)
    for model in READY:
        watch(root, "fdrd", "enroll", portraits, f"--model={model}", f"--gallery={model}.gallery")
    _write_pages(root)
    return project, data


def _write_pages(root: Path) -> None:
    files = sample_of(str(min((root / "many").glob("**/[Cc]aricature"))), 12 * PAGES)
    pictures, reductions = list(map(Image.open, files)), cycle(REDUCTIONS)
    mixed = replace(PAGE, style=lambda picture: picture.reduce(next(reductions)))
    for name, layout in (("pages", PAGE), ("mixed", mixed)):
        (root / name).mkdir()
        for number, page in enumerate(pages(pictures, layout)):
            Image.fromarray(page).save(root / name / f"{number}.jpg", quality=90)
