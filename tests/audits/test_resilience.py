import pytest

from afaudit.errors import BadSetting
from tests.traces import HOUR, stamp

DRILL = f"""
[resilience.tests.drill]
kind = "load"
since = "{stamp(HOUR)}"
until = "{stamp(2 * HOUR)}"
fault_started_at = "{stamp(HOUR + 600)}"
fault_ended_at = "{stamp(HOUR + 900)}"
breaker_opens_within_seconds = 60
recovery_within_minutes = 5
p95_under_seconds = 8
no_event_lost = true
"""


def breaker(traces, *changes):
    for at, state in changes:
        traces.record("breaker", "a04", Service__c="LLM", State__c=state, OccurredAt__c=at)
    return traces


def test_each_request_goes_down_its_own_chain(traces, load):
    session = traces.session()
    for chain in ("Primary+", "Primary Reduced+", "Primary Reduced Rules", "Primary Human+"):
        session.turn()
        for tier in chain.split():
            session.fallback(tier.rstrip("+"), str(tier.endswith("+"))).clock += 1
    result = load(traces).audit("resilience")
    assert result.tables["tiers"]["attempts", "served", "served_share"].rows() == [
        (4, 1, 0.25),
        (2, 1, 0.25),
        (1, 0, 0),
        (1, 1, 0.25),
    ]
    assert result.tables["exhausted_chains"]["last_tier", "chains"].rows() == [("rules", 1)]


def test_a_breakers_times_and_the_calls_that_went_past_it(traces, load):
    traces.many(100, every=10).many(30, at=1000, every=10, fails=True).many(100, at=1300, every=10)
    breaker(traces, (1045, "Open"), (1075, "HalfOpen"), (1301, "Closed"))
    result = load(traces).audit("resilience")
    names = (
        "time_to_trip_seconds",
        "time_to_close_seconds",
        "calls_while_open",
        "incidents_without_trip",
    )
    assert [result.indicator(name).value for name in names] == [45, 256, 3, 0]
    (best,) = result.tables["breaker_replay"].filter("is_recommended").to_dicts()
    assert best["failures_avoided"] >= 20 > 3 * best["good_calls_refused"]


def test_a_test_run_gets_a_verdict_on_each_expectation_with_test_traffic(traces, load):
    traces.many(20, every=150, wait=1)
    for at in range(HOUR, 2 * HOUR, 30):
        is_down = HOUR + 600 <= at < HOUR + 1500
        traces.session(at, channel="Builder").turn(after=0, wait=70 if is_down else 3)
    result = load(breaker(traces, (HOUR + 640, "Open")), DRILL).audit("resilience")
    assert {
        one.name: (one.value, one.verdict) for one in result.indicators if one.topic == "drill"
    } == {
        "test_p95_seconds": (70, "breach"),
        "test_trip_seconds": (40, "pass"),
        "test_recovery_minutes": (10, "breach"),
        "test_lost_events": (None, "no_data"),
    }
    assert result.tables["test_runs"]["window", "turns", "p95_seconds"].rows() == [
        ("baseline", 20, 1),
        ("test", 120, 70),
    ]
    assert result.tables["concurrency"]["concurrent_up_to"].to_list() == [1, 2, 4]
    assert any("Full Copy" in note for note in result.notes)


def test_a_test_that_lacks_what_it_counts_from_is_refused(traces, load):
    with pytest.raises(BadSetting, match="fault_ended_at"):
        load(traces.many(1), DRILL.replace("fault_ended_at", "# "))


def test_a_test_cannot_pass_on_turns_or_events_that_are_still_awaited(traces, load):
    traces.many(40, at=HOUR, every=10).many(100, at=HOUR + 900, every=10, wait=None)
    for event, at in (("received", HOUR), ("awaited", HOUR + 60)):
        row = {"EventUuid__c": event, "EventType__c": "Order__e", "OccurredAt__c": at}
        traces.record("events", "a01", Role__c="Published", **row)
    traces.record(
        "events",
        "a01",
        Role__c="Received",
        Subscriber__c="Ship",
        **row | {"EventUuid__c": "received"},
    )
    settings = DRILL + 'success_target = 0.9\n[events.subscribers]\nOrder__e = ["Ship"]'
    result = load(traces, settings).audit("resilience")
    verdicts = {one.name: one.verdict for one in result.indicators if one.topic == "drill"}
    assert verdicts.pop("test_trip_seconds") == "no_data"
    assert list(verdicts.values()) == ["inconclusive"] * 4


def test_a_busy_healthy_agent_does_not_hide_one_that_never_recovered(traces, load):
    traces.many(300, at=HOUR, every=10).many(20, at=HOUR + 600, every=100, agent="Down", fails=True)
    assert (
        load(traces, DRILL).audit("resilience").indicator("test_recovery_minutes").verdict
        == "breach"
    )


def test_a_version_with_little_traffic_is_inconclusive(traces, load):
    traces.many(40).session(HOUR, version="v2").turn()
    assert load(traces).check()["resilience"].verdict == "inconclusive"


def test_calls_past_a_breaker_that_opened_before_the_window_count(traces, load):
    store = load(breaker(traces.many(5, at=HOUR), (0, "Open")))
    assert store.audit("resilience", since=stamp(HOUR)).indicator("calls_while_open").value == 5
