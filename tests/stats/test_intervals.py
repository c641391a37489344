import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

from afaudit.stats.intervals import mean_time_interval, wilson_interval


def test_wilson_known_values():
    assert wilson_interval(957, 1050) == approx((0.8927, 0.9271), abs=5e-5)
    assert wilson_interval(10, 10) == (approx(0.7225, abs=5e-5), 1)
    assert wilson_interval(0, 10)[0] == 0


@pytest.mark.parametrize("rate", [0.5, 0.9, 0.97])
def test_wilson_covers(rate):
    draws = np.random.default_rng(0).binomial(200, rate, 4000)
    bounds = np.array([wilson_interval(int(draw), 200) for draw in draws])
    assert np.mean((bounds[:, 0] <= rate) & (rate <= bounds[:, 1])) >= 0.935


@pytest.mark.parametrize("mean_time", [20, 100, 400])
def test_mean_time_covers(mean_time):
    draws = np.random.default_rng(0).poisson(672 / mean_time, 4000)
    bounds = [mean_time_interval(672, int(draw)) for draw in draws]
    assert np.mean([low <= mean_time <= (high or np.inf) for low, high in bounds]) >= 0.945


@pytest.mark.parametrize("events", [1, 2, 30, 200, 201, 202, 50_000])
def test_the_interval_for_a_mean_time_is_the_chi_square_one(events):
    expected = 2 / chi2.ppf([0.975, 0.025], [2 * events + 2, 2 * events])
    assert mean_time_interval(1, events) == pytest.approx(tuple(expected), rel=1e-5)
