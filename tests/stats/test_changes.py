import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afaudit.audits.resilience import drills, releases
from afaudit.stats import changes
from afaudit.stats.breakers import CANDIDATES


def test_with_no_change_releases_raise_no_more_alarms_than_their_level():
    random, level, alarms = np.random.default_rng(0), releases.LEVEL / 2, 0
    for _ in range(600):
        new, old = ((random.binomial(trials, 0.93), trials) for trials in (150, 900))
        waits = [random.lognormal(1, 0.6, trials) for trials in (150, 900)]
        is_slower = np.median(waits[0]) > releases.LEAST_SLOWDOWN * np.median(waits[1])
        alarms += changes.fewer_successes(new, old) < level or (
            is_slower and changes.larger(*waits) < level
        )
    assert alarms / 600 <= releases.LEVEL
    assert changes.fewer_successes((120, 150), (837, 900)) < level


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
