import os
from pathlib import Path

import facenet_pytorch
import pytest
import torch
from facenet_pytorch import InceptionResnetV1

from fdrd.core.downloads import Published
from fdrd.core.errors import UserError
from fdrd.core.files import sha256
from fdrd.core.weight_files import Weights
from fdrd.networks.backbone import pool
from fdrd.networks.backbones.tiny import Tiny
from fdrd.networks.state import read_tensors
from fdrd.networks.weights import load_backbone, pretrained, save_backbone
from fdrd.training.device import Device


@pytest.fixture(scope="module")
def facenet(tmp_path_factory):
    """The package's own network with made-up statistics, saved as its makers save it."""
    torch.manual_seed(0)
    net = InceptionResnetV1(classify=True, num_classes=3)
    with torch.no_grad():
        torch.optim.swa_utils.update_bn([torch.randn(8, 3, 96, 96)], net)
    net.classify, file = False, tmp_path_factory.mktemp("weights") / "casia.pt"
    torch.save(net.eval().state_dict(), file, _use_new_zipfile_serialization=False)
    return net, file


def test_the_fused_network_computes_facenets_embedding_and_gradient(facenet, tmp_path):
    net, file = facenet
    save_backbone(tmp_path / "b.safetensors", pretrained("inception_resnet_v1", file), "inception_resnet_v1")
    backbone = load_backbone(tmp_path / "b.safetensors")
    fused, x, target = backbone.fused(), torch.randn(2, 3, 96, 96, requires_grad=True), torch.randn(2, 512)
    ours, theirs = torch.nn.functional.normalize(backbone.head(pool(fused(x)))), net(x)
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=0)
    block, plain = fused[9][0], net.repeat_2[0]
    got = torch.autograd.grad(
        (ours * target).sum(), [x, block.exit.weight, block.exit.bias, block.tails[1][0].bias]
    )
    wanted = torch.autograd.grad(
        (theirs * target).sum(), [x, plain.conv2d.weight, plain.conv2d.bias, plain.branch1[1].bn.bias]
    )
    for a, b, scale in zip(got, wanted, (1, plain.scale, plain.scale, 1), strict=True):
        assert (a * scale - b).norm() < 0.03 * b.norm()


@pytest.mark.gpu
def test_the_best_precision_keeps_real_features(shared, real_faces):
    from fdrd.alignment.faces import resize
    from fdrd.alignment.images import read_picture
    from fdrd.networks.backbone import normalise
    from fdrd.training.batches import as_input

    backbone = pretrained(
        "inception_resnet_v1", shared / "models/inception_resnet_v1_casia_webface.safetensors"
    )
    x = normalise(
        torch.stack([torch.tensor(resize(read_picture(f), 160, 160)) for f in real_faces.glob("*/A*/0.jpg")])
    )
    device = Device.best()
    with torch.no_grad():
        fast = pool(backbone.fused().to(device.place)(as_input(x, device))).cpu()
        assert torch.cosine_similarity(fast, pool(backbone.blocks(x))).min() > 0.999


def test_the_published_checkpoint_is_fetched_and_a_bad_copy_is_not_kept(facenet, served, monkeypatch):
    (net, file), (folder, url) = facenet, served
    monkeypatch.setattr(
        "fdrd.networks.backbones.inception_resnet_v1.InceptionResnet.published",
        Weights(Published((f"{url}/casia.pt",), sha256(file))),
    )
    (folder / "casia.pt").write_bytes(file.read_bytes()[:5000])
    with pytest.raises(UserError, match="another file"):
        pretrained("inception_resnet_v1", None)
    (folder / "casia.pt").write_bytes(file.read_bytes())
    assert torch.equal(pretrained("inception_resnet_v1", None).projection.weight, net.last_linear.weight)


def test_weights_that_do_not_fit_are_refused(facenet, tmp_path):
    with pytest.raises(UserError, match="does not fit the backbone"):
        pretrained("tiny", facenet[1])
    torch.save(Tiny(), tmp_path / "pickled.pt")
    with pytest.raises(UserError, match="not a whole"):
        pretrained("tiny", tmp_path / "pickled.pt")


@pytest.mark.parametrize("zipped", [False, True])
def test_a_torch_file_of_either_format_is_read_and_no_code_in_it_runs(tmp_path, zipped):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    state, file = Tiny().state_dict(), tmp_path / "weights.pt"
    torch.save({"epoch": 3, "state_dict": state}, file, _use_new_zipfile_serialization=zipped)
    torch.testing.assert_close(read_tensors(file), dict(state))
    whole = file.read_bytes()
    for length in (0, 1, 20, 500, len(whole) - 9):
        file.write_bytes(whole[:length])
        with pytest.raises(UserError, match="not a whole"):
            read_tensors(file)
    torch.save(state | {"trap": Trap()}, file, _use_new_zipfile_serialization=zipped)
    with pytest.raises(UserError, match="not a whole"):
        read_tensors(file)
    assert not (tmp_path / "ran").exists()


def test_a_torch_file_that_was_published_in_2019_is_read():
    file = Path(facenet_pytorch.__file__).with_name("data") / "pnet.pt"
    assert read_tensors(file)["conv1.weight"].shape == (10, 3, 3, 3)
