"""Each kind of expert against its makers' own way of running it. None is fetched."""

import json

import onnx
import onnxruntime
import pytest
import torch
from torch import nn

from fdrd.core.errors import UserError
from fdrd.core.files import sha256, write_json
from fdrd.model.model import export_onnx
from fdrd.networks.int8 import Int8Linear
from fdrd.networks.joined import ExpertsParams, new_expert, recorded_expert
from fdrd.networks.weights import load_backbone, pretrained, save_backbone
from tests.graphs import write_recogniser


@pytest.fixture
def offline(tmp_path, monkeypatch):
    monkeypatch.setenv("FDRD_WEIGHTS", str(tmp_path))
    return tmp_path


def crops_for(expert):
    torch.manual_seed(1)
    crops = torch.randint(256, (3, expert.crop.size, expert.crop.size, 3), dtype=torch.uint8)
    return crops, crops.permute(0, 3, 1, 2) / 255


def test_w600k_mbf_gives_what_onnx_runtime_gives(shared, offline):
    (file := offline / "w600k_mbf.onnx").symlink_to(shared / "models/w600k_mbf.onnx")
    expert = new_expert("w600k_mbf")
    crops, pictures = crops_for(expert)
    (expected,) = onnxruntime.InferenceSession(file).run(None, {"input.1": 2 * pictures[:1].numpy() - 1})
    assert expert(crops)["identity"][:1].numpy() == pytest.approx(expected, abs=1e-3)
    assert (expert.crop.size, expert.crop.template) == (112, True)
    assert expert.sha256 == expert.published.member_sha256


def test_any_such_graph_is_an_expert_and_a_backbone_whose_blocks_train(tmp_path):
    network = write_recogniser(file := tmp_path / "mine.onnx")
    expert = new_expert("onnx", str(file))
    crops, pictures = crops_for(expert)
    views = expert.views(crops)["identity"]
    for view, given in enumerate((pictures, pictures.flip(3))):
        torch.testing.assert_close(views[:, view], network(2 * given - 1), atol=1e-4, rtol=1e-3)

    save_backbone(tmp_path / "b.safetensors", pretrained("insightface", file), "insightface")
    backbone = load_backbone(tmp_path / "b.safetensors")
    backbone(crops)["identity"].square().sum().backward()
    assert len(backbone.blocks) == 4
    assert all(any(x.grad is not None and x.grad.any() for x in b.parameters()) for b in backbone.blocks)


def test_a_graph_that_would_be_misread_is_refused(tmp_path):
    for activation, message in (
        (lambda _: nn.Tanh(), "has a Tanh node"),
        (
            lambda width: nn.Sequential(nn.ConstantPad2d(0, 0), nn.Conv2d(width, width, 3, padding="same")),
            "node|settings",
        ),
    ):
        write_recogniser(tmp_path / "mine.onnx", activation)
        with pytest.raises(UserError, match=message):
            new_expert("onnx", str(tmp_path / "mine.onnx"))
    (tmp_path / "mine.onnx").write_bytes(b"not a graph")
    with pytest.raises(UserError, match="cannot be read"):
        new_expert("onnx", str(tmp_path / "mine.onnx"))


def test_weights_that_changed_since_they_were_recorded_are_refused(tmp_path):
    write_recogniser(file := tmp_path / "mine.onnx")
    params = ExpertsParams(joined=["onnx"], onnx=file, timm="", transformers="")
    write_json(record := tmp_path / "onnx.json", params.record("onnx"))
    assert recorded_expert(record).sha256 == sha256(file)
    write_recogniser(file, seed=1)
    with pytest.raises(UserError, match="no longer those"):
        recorded_expert(record)


def test_siglip_is_the_image_tower_of_the_whole_model(offline):
    from transformers import SiglipConfig, SiglipModel

    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    whole = SiglipModel(SiglipConfig(text_config=small, vision_config=small)).eval()
    whole.save_pretrained(folder := offline / "siglip2-base-patch16-224")
    expert = new_expert("siglip2")
    crops, pictures = crops_for(expert)
    views = expert.views(crops)
    torch.testing.assert_close(views["identity"][:, 0], whole.vision_model(2 * pictures - 1).pooler_output)
    assert views["detail"].shape == (3, 1, 16)
    assert expert.sha256 == sha256(folder / "model.safetensors")


def test_a_transformers_classifier_gives_its_class_token_under_its_own_scaling(offline):
    from transformers import ViTConfig, ViTForImageClassification, ViTImageProcessor

    config = ViTConfig(
        hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=8, image_size=32
    )
    classifier = ViTForImageClassification(config).eval()
    processor = ViTImageProcessor(
        size={"height": 32, "width": 32}, image_mean=[0.1, 0.2, 0.3], image_std=[1, 2, 3]
    )
    for part in (classifier, processor):
        part.save_pretrained(offline / "small")
    expert = new_expert("transformers", "somebody/small@1234")
    crops, _ = crops_for(expert)
    expected = classifier.vit(**processor(list(crops.numpy()), return_tensors="pt")).last_hidden_state[:, 0]
    torch.testing.assert_close(expert(crops)["identity"], expected, atol=1e-4, rtol=1e-3)
    assert "somebody/small" in expert.terms


def test_a_timm_model_gives_its_pooled_features(offline):
    import timm
    from safetensors.torch import save_file

    network, settings = timm.create_model("test_resnet").eval(), {"mean": [0.5] * 3, "std": [0.25] * 3}
    (folder := offline / "small").mkdir()
    save_file(network.state_dict(), folder / "model.safetensors")
    config = {
        "architecture": "test_resnet",
        "pretrained_cfg": settings | {"input_size": [3, 64, 64], "num_classes": 1000, "classifier": "fc"},
    }
    (folder / "config.json").write_text(json.dumps(config))
    expert = new_expert("timm", "timm/small")
    crops, pictures = crops_for(expert)
    expected = network.forward_head(network.forward_features(4 * pictures - 2), pre_logits=True)
    torch.testing.assert_close(expert(crops)["identity"], expected, atol=1e-4, rtol=1e-3)
    (folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match=r"no \.safetensors"):
        new_expert("timm", "timm/small")


@pytest.mark.parametrize("slopes", [lambda width: width, lambda _: 1])
def test_an_exported_expert_gives_the_same_features_without_the_slow_prelu(tmp_path, slopes):
    def activation(width):
        nn.init.uniform_((layer := nn.PReLU(slopes(width))).weight, -1, 2)
        return layer

    network = write_recogniser(tmp_path / "mine.onnx", activation)
    expert = new_expert("onnx", str(tmp_path / "mine.onnx"))
    crops, pictures = crops_for(expert)
    export_onnx(expert, {"crops": crops}, ["identity", "detail"], file := tmp_path / "exported.onnx")
    assert "PRelu" not in {node.op_type for node in onnx.load(file).graph.node}
    (found,) = onnxruntime.InferenceSession(file).run(["identity"], {"crops": crops[:2].numpy()})
    assert found == pytest.approx(network(2 * pictures[:2] - 1).detach().numpy(), abs=1e-3)


def test_groups_of_two_channels_are_exported_as_other_layers_that_give_the_same(tmp_path):
    network = write_recogniser(
        tmp_path / "mine.onnx", lambda width: nn.Conv2d(width, width, 3, padding=1, groups=width // 2)
    )
    expert = new_expert("onnx", str(tmp_path / "mine.onnx"))
    crops, pictures = crops_for(expert)
    export_onnx(expert, {"crops": crops}, ["identity", "detail"], file := tmp_path / "exported.onnx")
    assert sum(node.op_type == "Conv" for node in onnx.load(file).graph.node) == 10 + 2 * 3
    (found,) = onnxruntime.InferenceSession(file).run(["identity"], {"crops": crops[:2].numpy()})
    assert found == pytest.approx(network(2 * pictures[:2] - 1).detach().numpy(), abs=1e-3)


@pytest.mark.parametrize("by_token", [False, True])
def test_an_int8_layer_keeps_small_tokens_beside_a_huge_one_only_by_token(tmp_path, by_token):
    torch.manual_seed(0)
    layer, tokens = nn.Linear(256, 32, bias=True), torch.randn(1, 9, 256)
    nn.init.constant_(layer.weight[0], 0.1)  # with the full token below, the products that overflow first
    export_onnx(Int8Linear(layer, by_token), {"tokens": tokens}, ["y"], file := tmp_path / "layer.onnx")

    def error():
        (found,) = onnxruntime.InferenceSession(file).run(None, {"tokens": tokens.numpy()})
        expected = layer(tokens).detach()
        return ((torch.from_numpy(found) - expected).norm(dim=2) / expected.norm(dim=2)).max()

    tokens[0, 1] = tokens.max()
    assert error() < 0.03
    tokens[0, 0] *= 1000
    assert (error() < 0.03) == by_token
