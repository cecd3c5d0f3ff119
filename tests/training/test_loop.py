import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fdrd.core.errors import UserError
from fdrd.networks.backbone import normalise
from fdrd.training.augment import AugmentParams, augment
from fdrd.training.batches import Batch, CachedMaps, take
from fdrd.training.device import Device
from fdrd.training.loop import Objective, Plan, Trainer


class Breaking(Objective):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(1))

    def losses(self, batch):
        return {
            "sound": self.weight.square().sum(),
            "fragile": (self.weight * (3 - batch.inputs)).sqrt().sum(),
        }


def test_a_nan_stops_training_and_names_the_term_that_broke_first(tmp_path):
    device, plan = Device.best(), Plan("trial", 0, 2, 10, 0.01, "cosine")

    def batch(step, shard):
        return Batch(torch.tensor([2.0 * step], device=device.place), torch.zeros(1))

    with pytest.raises(UserError, match=r"trial, epoch 1: .* in the term fragile\."):
        Trainer(Breaking(), batch, plan, device).fit(tmp_path / "checkpoint", print)
    assert not (tmp_path / "checkpoint").exists()


def test_the_papers_schedule_falls_every_ten_epochs_to_a_hundredth():
    rates = [Plan("", 0, 100, 7, 1e-3, "steps").rate(7 * epoch) for epoch in range(100)]
    assert (rates[0], rates[9], rates[90], rates[99]) == pytest.approx((1e-3, 1e-3, 1e-5, 1e-5))
    assert len(set(rates)) == 10


@given(st.integers(1, 30), st.integers(1, 40))
def test_batches_go_through_every_picture_before_any_comes_again(count, size):
    taken = np.concatenate([take(count, step * size, size, 0) for step in range(count)])
    assert (np.sort(taken.reshape(-1, count)) == np.arange(count)).all()


def test_the_faintest_augmentation_only_mirrors():
    torch.manual_seed(0)
    pixels = torch.randint(256, (1, 16, 16, 3), dtype=torch.uint8)
    pictures, plain = (
        augment(pixels.expand(20, -1, -1, -1), AugmentParams(warp=1e-7, colour=1e-7)),
        normalise(pixels)[0],
    )
    kinds = {tuple(torch.allclose(x, view, atol=1e-3) for view in (plain, plain.flip(2))) for x in pictures}
    assert kinds == {(True, False), (False, True)}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_cached_maps_are_read_in_either_precision_whatever_the_machine(tmp_path, dtype):
    maps = np.arange(3 * 2 * 4, dtype=np.float16).reshape(3, 2, 1, 1, 4)
    np.save(tmp_path / "trunk.npy", maps)
    device = Device(torch.device("cpu"), dtype)
    with device.autocast():
        views = CachedMaps(tmp_path / "trunk.npy", device).views(np.array([2, 0]), mirror=True)
    assert (views.dtype, views[:, 0, 0, 0].tolist()) == (dtype, [16, 0, 20, 4])
