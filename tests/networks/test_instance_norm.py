import pytest
import torch
from torch import nn
from torch.nn import functional

from fdrd.networks.backbones.tiny import Tiny
from fdrd.networks.instance_norm import MixedNorm


@pytest.fixture
def norm():
    torch.manual_seed(0)
    layer = nn.BatchNorm2d(5).eval().requires_grad_(False)
    for tensor in (layer.weight, layer.bias, layer.running_mean):
        tensor.normal_()
    layer.running_var.uniform_(0.5, 2)
    return layer


def test_its_two_ends_are_torchs_batch_norm_and_instance_norm(norm):
    maps = 3 * torch.randn(4, 5, 9, 7) + 2
    torch.testing.assert_close(MixedNorm(norm, 0)(maps), norm(maps))
    expected = functional.instance_norm(maps, weight=norm.weight, bias=norm.bias)
    torch.testing.assert_close(MixedNorm(norm, 1)(maps), expected)


def test_the_larger_the_share_the_less_a_change_of_style_shows(norm):
    maps = torch.randn(4, 5, 9, 7)
    restyled = maps * torch.rand(4, 5, 1, 1).add(1) + torch.randn(4, 5, 1, 1)
    layers = [MixedNorm(norm, share) for share in (0, 0.3, 0.6, 1)]
    changes = [float((layer(maps) - layer(restyled)).norm()) for layer in layers]
    assert changes == sorted(set(changes), reverse=True)
    assert changes[-1] < 0.001 * changes[0]


def test_a_picture_owes_nothing_to_its_batch_even_in_training_and_may_be_blank(norm):
    maps, layer = torch.cat([torch.full((1, 5, 9, 7), 300.1), torch.randn(3, 5, 9, 7)]), MixedNorm(norm, 1)
    alone = torch.cat([layer(x[None]) for x in maps])
    assert alone.isfinite().all()
    torch.testing.assert_close(layer.train()(maps)[1:], alone[1:])


def test_the_fused_blocks_and_the_plain_ones_agree_and_the_backbone_stays_as_it_was():
    torch.manual_seed(0)
    backbone, pictures = Tiny().eval(), torch.randn(2, 3, 32, 32) + 1
    before = backbone.blocks(pictures)
    backbone.instance_norm = 0.5
    fused, plain = (backbone.working_blocks(fused)(pictures) for fused in (True, False))
    torch.testing.assert_close(fused, plain)
    assert (plain - before).norm() > 0.05 * before.norm()
    assert torch.equal(backbone.blocks(pictures), before)
