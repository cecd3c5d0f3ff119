import numpy as np
import pytest

from fdrd.evaluation.thresholds import Threshold, calibrate, cross_check
from fdrd.evaluation.vectors import unit

ROWS = np.arange(1500)
PERSON = ROWS // 3


def people(seed):
    random = np.random.default_rng(seed)
    return unit(random.normal(size=(500, 64))[PERSON] + 0.5 * random.normal(size=(1500, 64)))


@pytest.mark.parametrize("far", [0.01, 0.001, 0.0001])
def test_a_threshold_gives_its_rate_on_other_people(far):
    threshold = calibrate(people(0), PERSON, ROWS, ROWS, 3).picture.at(far)
    assert np.mean(people(1) @ people(2).T > threshold) == pytest.approx(far, rel=0.25)


def test_few_impostors_still_give_a_stricter_threshold_for_a_lower_rate():
    threshold = Threshold.of(np.array([0.1, -0.1, 0.2, 0], np.float32))
    assert 0.2 < threshold.far_1 < threshold.far_01 < threshold.at(1e-6) < 1


def test_the_cross_check_reports_the_rates_and_needs_people_to_do_so():
    rates = cross_check(people(0)[:600], PERSON[:600], ROWS[:600], ROWS[:600])
    assert rates["verify_far_at_1"] == pytest.approx(1, rel=0.2)
    assert rates["verify_far_at_01"] == pytest.approx(0.1, rel=0.4)
    assert cross_check(people(0)[:9], PERSON[:9], ROWS[:9], ROWS[:9]) is None
