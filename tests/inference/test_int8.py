"""A bundle with a second graph for CPUs, made of a small SigLIP with random weights."""

import onnx
import onnxruntime
import pytest
import torch

from fdrd import Recognizer, UserError
from fdrd.alignment.install import AlignParams, install_detector
from fdrd.bundling.assemble import assemble
from fdrd.core.onnx_session import CPU, CUDA
from fdrd.datasets.demo import draw
from fdrd.inference.bundle import GRAPH_FILE, INT8_FILE, read_card
from fdrd.model.adapter import Adapter, PostParams
from fdrd.model.features import merged
from fdrd.model.model import Model
from fdrd.networks.joined import new_expert
from tests.inference.test_models import OLD

FACE = draw(1, "photo", 0)


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    from transformers import SiglipVisionConfig, SiglipVisionModel

    monkeypatch.setenv("FDRD_WEIGHTS", str(tmp_path))
    monkeypatch.setenv("FDRD_MODELS", str(tmp_path / "kept"))
    torch.manual_seed(0)
    config = SiglipVisionConfig(
        hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=2
    )
    SiglipVisionModel(config).save_pretrained(tmp_path / "siglip2-base-patch16-224")
    expert = new_expert("siglip2")
    with torch.no_grad():
        features = merged("siglip2", expert.views(torch.zeros(2, 224, 224, 3, dtype=torch.uint8)), False)
    post = PostParams(
        mirror=False, centre=False, whiten=False, shrinkage=1, experts={"siglip2": {"shrinkage": 1}}
    )
    adapter = Adapter.fit(features, torch.arange(2), torch.arange(2), post)

    (folder := tmp_path / "bundle").mkdir()
    install_detector(AlignParams(detector="foreground", weights=None, **dict(expert.crop)), tmp_path)
    about = read_card(OLD / "bundle").model_dump(
        include={"modalities", "centres", "training", "accuracy", "calibration", "thresholds"}
    )
    model = Model(None, {"siglip2": expert}, adapter, None, mirror=False)
    assemble(folder, model, tmp_path, [], quantise=True, demo=False, **about)
    return folder


def test_a_gallery_of_one_graph_serves_the_other(bundle, tmp_path, monkeypatch):
    quick = Recognizer(bundle)
    quick.enroll({"Ada": FACE}, tmp_path / "g")
    monkeypatch.setenv("FDRD_EXACT", "1")
    (found,) = Recognizer().identify(FACE, tmp_path / "g").results
    assert 0.99 < found.matches[0].score <= 1
    assert abs(found.face.features - quick.embed(FACE).results[0].features).max() > 1e-5


def test_a_gpu_and_an_export_get_the_graph_of_standard_operators(bundle, tmp_path, monkeypatch):
    Recognizer(bundle).export(tmp_path / "mine.onnx")
    assert {node.domain for node in onnx.load(tmp_path / "mine.onnx").graph.node} == {""}
    assert read_card(bundle).graph == INT8_FILE
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    assert read_card(bundle).graph == GRAPH_FILE


def test_each_graph_is_checked_before_it_is_used(bundle, tmp_path):
    (bundle / GRAPH_FILE).write_bytes(b"")
    with pytest.raises(UserError, match=f"{GRAPH_FILE} is missing or has been changed"):
        Recognizer(bundle).export(tmp_path / "mine.onnx")
    (bundle / INT8_FILE).write_bytes(b"")
    with pytest.raises(UserError, match=f"{INT8_FILE} is missing or has been changed"):
        Recognizer(bundle)
