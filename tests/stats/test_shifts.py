"""The shift search and the release decision, over seeds. The benchmarks run many more."""

import numpy as np
import pytest

from afaudit.stats.stretches import climbs
from benchmarks import release_decision, shift_detection


def test_a_climb_goes_on_through_a_dip_and_ends_at_its_peak():
    gains = np.array([-1, 3, 3, -4, 5, -20, 2, -3, 9, -1])
    assert list(climbs(gains, 5, 10)) == [(1, 5), (8, 9)]


@pytest.mark.parametrize(("per_day", "seeds"), [(30, 30), (3000, 2)])
def test_healthy_agents_have_under_one_false_shift_in_four_months(per_day, seeds):
    assert sum(len(shift_detection.false_shifts(seed, per_day)) for seed in range(seeds)) <= seeds


def test_most_of_the_smallest_shifts_are_found_with_their_start():
    runs = [shift_detection.planted(seed, 30) for seed in range(15)]
    found, near = np.mean([outcome for run in runs for outcome in run.values()], axis=0)
    assert found >= 0.8
    assert near / found >= 0.8


@pytest.mark.parametrize("outage", [None, "old", "new"])
def test_a_harmless_release_is_not_rolled_back_at_any_hour(outage):
    assert "roll_back" not in release_decision.harmless(0, 300, outage)


@pytest.mark.parametrize(
    ("column", "size", "within"),
    [("has_failed_turn", 5, 1000), ("has_failed_turn", 50, 50), ("is_refused", 3, 1000)],
)
def test_a_harmful_release_is_rolled_back(column, size, within):
    caught = [release_decision.is_caught(seed, 300, column, size, within) for seed in range(20)]
    assert sum(caught) >= 18
