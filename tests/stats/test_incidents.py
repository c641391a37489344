from collections import Counter

import numpy as np
import pytest

from afaudit.stats.incidents import Incident, find_incidents
from benchmarks.incident_detection import score, simulated_month


def find(pattern, conversations=None):
    """`x` is a failed turn. By default each turn is its own conversation."""
    failed = np.array([mark == "x" for mark in pattern])
    return find_incidents(failed, np.array(conversations or range(len(pattern))))


def test_an_outage():
    assert find("." * 200 + "x" * 10 + "." * 200) == [Incident(200, 202, 209, 210, True)]


def test_a_lucky_success_does_not_split_an_outage():
    assert len(find("." * 200 + "x" * 8 + ".." + "x" * 8 + "." * 200)) == 1


def test_two_outages_stay_apart():
    assert len(find("." * 50 + "x" * 10 + "." * 25 + "x" * 10 + "." * 50)) == 2


def test_a_nearby_stray_failure_does_not_lengthen_an_outage():
    (incident,) = find("." * 200 + "x" * 20 + "....x" + "." * 200)
    assert incident.ended == 220


def test_a_brownout_of_one_turn_in_three():
    (incident,) = find("." * 300 + "x.." * 15 + "." * 300)
    assert (incident.started, incident.ended) == (300, 343)


def test_a_brownout_has_not_ended_after_two_successes():
    assert find("." * 300 + "x.." * 15)[0].ended is None


def test_scattered_failures_are_none():
    assert find(("." * 19 + "x") * 50) == []


def test_two_stuck_users_are_none():
    conversations = [*range(2, 202), *[0, 1] * 20]
    assert find("." * 200 + "x" * 40, conversations) == []


@pytest.mark.parametrize(("rate", "turns"), [(0.23, 5000), (0.3, 300), (0.6, 1000), (1, 40)])
def test_an_agent_that_usually_fails_is_in_one_long_incident(rate, turns):
    failed = np.random.default_rng(1).random(turns) < rate
    (incident,) = find_incidents(failed, np.arange(turns))
    assert incident.started < 20
    assert incident.last_failed > turns - 20


def test_a_poor_but_steady_agent_has_none():
    assert find_incidents(np.random.default_rng(1).random(20_000) < 0.12, np.arange(20_000)) == []


@pytest.mark.parametrize(("background", "stuck"), [(0.005, 0), (0.05, 0.01)])
def test_detection_over_simulated_months(background, stuck):
    seeds = range(12)
    total = sum((score(simulated_month(seed, background, stuck)) for seed in seeds), Counter())
    assert total["turns"] / len(seeds) / 30 == pytest.approx(2000, rel=0.08)
    for kind in ("outages", "brownouts"):
        assert total[f"{kind} found"] >= 0.95 * total[kind] > 25
    assert total["false"] < len(seeds)


def phases(*parts, seed=0):
    """The incidents in a history made of (turns, failure rate) phases."""
    random = np.random.default_rng(seed)
    failed = np.concatenate([random.random(turns) < rate for turns, rate in parts])
    return find_incidents(failed, np.arange(len(failed)))


def test_an_export_that_is_mostly_outage_keeps_its_edges():
    found = phases((2000, 0.02), (4000, 1), (200, 0.02), (4000, 1), (400, 0.02))
    assert [(incident.started, incident.ended) for incident in found] == [
        (2000, 6000),
        (6200, 10200),
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "parts",
    [
        [(20_000, 0.02), (10_000, 0.15)],
        [(20_000, 0.02), (10_000, 0.22)],
        [(20_000, 0.25), (20_000, 0.02)],
        [(20_000, 0.25), (2000, 0.02)],
    ],
)
def test_a_lasting_rise_is_one_incident(parts, seed):
    (incident,) = phases(*parts, seed=seed)
    bad_turns = next(turns for turns, rate in parts if rate > 0.1)
    assert incident.last_failed - incident.started == pytest.approx(bad_turns, rel=0.1)
