"""The examples in docs/comparing.md and docs/experts.md, each as one new file in a real project."""

import re

from PIL import Image

from fdrd.datasets.demo import draw
from tools.closure import ROOT


def test_a_method_a_backbone_a_data_set_and_an_expert_are_one_file_each(project, tmp_path):
    docs = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("comparing", "experts"))
    examples = re.findall(r"```python\n(.*?)```", docs, re.DOTALL)
    files = (
        "methods/rivals/shrink",
        "networks/backbones/flat",
        "datasets/sets/mine",
        "networks/experts/colours",
    )
    for file, text in zip(files, examples, strict=True):
        (project.root / f"fdrd/{file}.py").write_text(text)
    (source := tmp_path / "mine").mkdir()
    for person in range(12):
        for name, style in (("sketch", "caricature"), ("photo", "photo")):
            Image.fromarray(draw(person, style, 0)).save(source / f"p{person}-{name}-1.png")
    params = project.root / "params.yaml"
    text = params.read_text().replace("  cosface:", "  shrink: {lr: 0.004, weight: 0.01}\n  cosface:")
    params.write_text(
        text.replace("    gradients:", "    colours: {weight: 0.3, shrinkage: 1}\n    gradients:")
    )
    changes = {"data.name": "mine", "data.source": source, "pretrain.backbone": "flat", "pretrain.epochs": 1}
    project.set(changes | {"compare.methods": "[shrink]", "experts.joined": "[colours]"})
    project.repro("compare")
    assert project.json("metrics/rows/shrink.json")["sketch_to_photo"]["auc"] > 50
    assert project.json("metrics/rows/shrink.json")["untuned_colours"]["sketch_to_photo"]["probes"] == 6
    assert any("loss/length" in run.data.metrics for run in project.runs("compare@shrink")[1])


def test_a_term_is_added_to_fdrd_as_the_docs_show(project):
    (change,) = re.findall(r"```diff\n(.*?)```", (ROOT / "docs/method.md").read_text(), re.DOTALL)
    for name, line, added in re.findall(r"^\+\+\+ b/(.*)\n@@.*\n (.*\n)\+(.*\n)", change, re.MULTILINE):
        file = project.root / name
        file.write_text(file.read_text().replace(line, line + added))
    project.repro("stage1")
    assert any(run.data.metrics.get("loss/length") for run in project.runs("stage1")[1])
