import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from afaudit.audits.resilience import drills
from afaudit.stats import changes
from afaudit.stats.breakers import CANDIDATES


def test_more_failures_is_fishers_exact_test_and_multiplies_over_cases():
    expected = fisher_exact([[7, 13], [2, 28]], alternative="greater").pvalue
    assert changes.more_failures([(2, 30, 7, 20)]) == pytest.approx(expected)
    assert changes.more_failures([(0, 1, 1, 1)] * 5 + [(0, 1, 0, 1)]) == 1 / 32


def test_a_daily_rhythm_is_no_drift():
    random, rhythm = np.random.default_rng(0), np.tile([1, 1.5, 1.4, 1.1], 3)
    alarms = sum(
        any(
            changes.rising(random.normal(shape, 0.2, 12)) < drills.LEVEL / 3
            for shape in (1, 1, rhythm)
        )
        for _ in range(600)
    )
    assert alarms / 600 <= drills.LEVEL
    assert changes.rising(rhythm + np.arange(12) / 5) < drills.LEVEL / 3
    assert changes.rising([0] * 12) == 1


@given(
    st.lists(st.tuples(st.integers(0, 40), st.booleans()), max_size=80), st.sampled_from(CANDIDATES)
)
def test_a_replay_is_what_a_breaker_does_call_by_call(calls, breaker):
    seconds, failed = np.cumsum([gap for gap, _ in calls], dtype=float), [bad for _, bad in calls]
    trips, refused, recent, open_until = 0, [], [], None
    for second, is_failed in zip(seconds, failed, strict=True):
        if open_until is None:
            recent = [*recent, is_failed][-breaker.calls :]
            if sum(recent) >= breaker.failures:
                trips, recent, open_until = trips + 1, [], second + breaker.pause_seconds
        elif second < open_until:
            refused.append(is_failed)
        else:
            open_until = second + breaker.pause_seconds if is_failed else None
    assert breaker.replay(seconds, np.array(failed, dtype=bool)) == (
        trips,
        sum(refused),
        refused.count(False),
    )
