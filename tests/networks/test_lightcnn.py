import onnxruntime
import pytest
import torch
from torch.nn import functional

from fdrd.model.adapter import Unadapted
from fdrd.model.model import Model
from fdrd.model.network import Untuned
from fdrd.networks.backbone import normalise, pool
from fdrd.networks.weights import backbone_type, load_backbone, pretrained, save_backbone

# From the authors' definitions: some keys of each checkpoint, and the count without the classifier.
PUBLISHED = {
    "lightcnn9": (["features.0.filter.weight", "features.7.conv_a.filter.bias", "fc1.filter.weight"], 5.5),
    "lightcnn29v2": (
        ["conv1.filter.weight", "block4.3.conv2.filter.bias", "group3.conv.filter.bias", "fc.bias"],
        10.5,
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
@torch.no_grad()
def test_a_checkpoint_in_the_authors_form_loads_and_sees_grey_from_zero_to_one(name, tmp_path):
    (keys, millions), made = PUBLISHED[name], backbone_type(name)()
    state = made.published_names().state_dict()
    assert set(keys) <= set(state)
    assert sum(x.numel() for x in state.values()) / 1e6 == pytest.approx(millions, abs=0.07)
    saved = {f"module.{key}": x for key, x in (state | {"fc2.weight": torch.zeros(9, 256)}).items()}
    torch.save({"epoch": 80, "state_dict": saved}, tmp_path / "checkpoint.pth.tar")
    save_backbone(tmp_path / "b.safetensors", pretrained(name, tmp_path / "checkpoint.pth.tar"), name)
    loaded, pixels = (
        load_backbone(tmp_path / "b.safetensors"),
        torch.randint(256, (1, 128, 128, 3), dtype=torch.uint8),
    )
    grey = (pixels / 255 @ torch.tensor([0.299, 0.587, 0.114]))[:, None]
    features = loaded.head(pool(loaded.fused()(normalise(pixels))))
    torch.testing.assert_close(features, made.blocks[1:](grey).flatten(1), atol=1e-4, rtol=1e-3)
    first = functional.conv2d(grey, *made.blocks[1].filter.parameters(), padding=2)
    torch.testing.assert_close(loaded.blocks[1](grey), first.view(1, 2, 48, 128, 128).amax(1))


@torch.no_grad()
def test_lightcnn_exports_for_crops_of_another_size(tmp_path):
    backbone, crops = backbone_type("lightcnn9")(), torch.randint(256, (2, 64, 64, 3), dtype=torch.uint8)
    model = Model(Untuned(backbone, 64), {}, Unadapted(), None, mirror=False)
    model.export(tmp_path / "graph.onnx")
    modality = torch.zeros(2).long()
    feed = {"crops": crops.numpy(), "modality": modality.numpy()}
    features, _ = onnxruntime.InferenceSession(tmp_path / "graph.onnx").run(None, feed)
    assert features == pytest.approx(model(crops, modality)[0].numpy(), abs=1e-4)
