import torch
from torch.nn import functional

from fdrd.training.start import Start


def test_a_narrow_head_starts_with_the_cosines_of_the_whole_projection():
    torch.manual_seed(0)
    pooled, projection = torch.randn(300, 40), torch.randn(32, 8) @ torch.randn(8, 40)
    whole, narrow = (functional.normalize(Start.pretrained(pooled, projection, x).features) for x in (32, 8))
    torch.testing.assert_close(narrow @ narrow.T, whole @ whole.T, atol=1e-3, rtol=0)
