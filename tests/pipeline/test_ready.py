import numpy as np
import torch

from fdrd.bundling.ready_adapter import ReadyAdapter, witness
from fdrd.core import layout
from fdrd.datasets.demo import draw
from fdrd.inference.ready import label_of
from fdrd.model.network import Untuned
from fdrd.networks.weights import load_backbone


def test_the_stage_fits_an_adapter_that_works_from_its_file(project):
    project.set({"ready.fitted_on": "[all]"})
    assert project.repro("-s", "ready@all") == ["ready@all"]
    label = label_of(file := project.root / layout.READY / "all.safetensors")
    assert (label["training"]["people"], list(label["models"])) == (30, ["backbone"])

    network = Untuned(load_backbone(project.root / layout.BACKBONE), 64)
    model = ReadyAdapter.load(file).model("backbone", network, {})
    assert witness(model) @ torch.tensor(label["models"]["backbone"]["witness"]) > 0.999
    crops = [draw(x, kind, 0)[::2, ::2] for kind in ("caricature", "photo") for x in range(500, 510)]
    assert model(torch.from_numpy(np.stack(crops)), torch.full([20], -1))[1].tolist() == [0] * 10 + [1] * 10
