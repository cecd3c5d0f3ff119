"""A GPU that is listed and does not work. Only the listing is made up; the libraries really fail."""

import onnxruntime
import pytest
import torch

from fdrd.core.errors import UserError
from fdrd.core.onnx_session import CPU, CUDA, open_on_best_device
from fdrd.training.device import Device
from tools.closure import ROOT

pytestmark = pytest.mark.skipif(torch.accelerator.is_available(), reason="this GPU works")


@pytest.mark.parametrize(
    ("module", "listing"), [(torch.cuda, "device_count"), (torch.backends.mps, "is_available")]
)
def test_torch_stops_with_the_cure(monkeypatch, module, listing):
    monkeypatch.setattr(module, listing, lambda: 1)
    with pytest.raises(UserError, match=r"cannot use this GPU.*FDRD_DEVICE=cpu"):
        Device.best.__wrapped__(Device)
    monkeypatch.setenv("FDRD_DEVICE", "cpu")
    assert Device.best.__wrapped__(Device).place.type == "cpu"


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_onnx_runtime_goes_on_with_the_cpu_and_says_so(monkeypatch, capfd):
    graph = ROOT / "tests/fixtures/format-1/bundle/recognizer.onnx"
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    assert open_on_best_device(graph).get_providers() == [CPU]
    assert "recognising on the CPU" in capfd.readouterr().err
    monkeypatch.setenv("FDRD_DEVICE", "cpu")
    open_on_best_device(graph)
    assert capfd.readouterr().err == ""
