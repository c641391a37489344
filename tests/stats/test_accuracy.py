import pytest
from pytest import approx
from scipy.stats import binomtest

from afaudit.stats.accuracy import Stratum, error_share, estimate, labels_to_settle
from afaudit.stats.sampling import Cell, allocate, common_chance
from benchmarks.grounding_coverage import exact_width, simulate


@pytest.mark.parametrize("wrong", [0, 3, 40, 100])
def test_a_simple_random_sample_gets_the_exact_interval(wrong):
    found = estimate([Stratum(5000, (50,) * (100 - wrong), (50,) * wrong)], 1)
    assert (found.low, found.high) == approx(tuple(binomtest(100 - wrong, 100).proportion_ci()))


def test_a_stratum_with_no_label_could_be_all_wrong():
    assert estimate([Stratum(900, (1,) * 900), Stratum(100)], 1).low == 0.9


def test_all_rounds_together_spend_five_percent():
    assert sum(map(error_share, range(1, 10_000))) == approx(0.05, abs=1e-5)


def test_labels_to_settle():
    assert [labels_to_settle(rate, 0.95, 1) for rate in (1, 0.95)] == [72, None]


def test_allocation_gives_every_cell_a_label_and_none_more_than_it_has():
    cells = [Cell("a", 10_000, 0.01), Cell("a", 2, 0.9), Cell("b", 5, 0.5, already_drawn=5)]
    assert allocate(cells, 50) == [49, 1, 0]
    assert allocate(cells, 20_000) == [10_000, 2, 0]


def test_new_draws_go_first_to_responses_that_had_no_chance():
    assert common_chance({0.0: 100, 0.2: 100}, 10) == approx(0.1)
    assert common_chance({0.0: 100, 0.2: 100}, 40) == approx(0.3)


@pytest.mark.parametrize("detector", ["good", "useless"])
@pytest.mark.parametrize("accuracy", [0.8, 0.95, 0.995])
def test_the_interval_covers_at_the_round_where_labelling_stops(accuracy, detector):
    coverage, passes, _ = simulate(accuracy, detector, (50, 100, 150, 200), 500)
    assert coverage >= 0.94
    assert passes <= 0.05 if accuracy <= 0.95 else passes > 0.8


def test_a_good_detector_narrows_the_interval():
    assert simulate(0.88, "good", (500,), 200)[2] <= 0.8 * exact_width(0.88, 500)
