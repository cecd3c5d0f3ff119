"""The three examples in docs/comparing.md, each as one new file in a real project."""

import re

from PIL import Image

from fdrd.datasets.demo import draw
from tools.closure import ROOT


def test_a_method_a_backbone_and_a_data_set_are_one_file_each(project, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/comparing.md").read_text(), re.DOTALL)
    files = ("methods/rivals/shrink", "networks/backbones/flat", "datasets/sets/mine")
    for file, text in zip(files, examples, strict=True):
        (project.root / f"fdrd/{file}.py").write_text(text)
    (source := tmp_path / "mine").mkdir()
    for person in range(12):
        for name, style in (("sketch", "caricature"), ("photo", "photo")):
            Image.fromarray(draw(person, style, 0)).save(source / f"p{person}-{name}-1.png")
    params = project.root / "params.yaml"
    params.write_text(
        params.read_text().replace("  cosface:", "  shrink: {lr: 0.004, weight: 0.01}\n  cosface:")
    )
    changes = {"data.name": "mine", "data.source": source, "pretrain.backbone": "flat", "pretrain.epochs": 1}
    project.set(changes | {"compare.methods": "[shrink]"})
    project.repro("compare")
    assert project.json("metrics/rows/shrink.json")["sketch_to_photo"]["auc"] > 50
    assert any("loss/length" in run.data.metrics for run in project.runs("compare@shrink")[1])
