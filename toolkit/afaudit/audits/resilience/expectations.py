"""A verdict on each thing that a test expected."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from afaudit.audits.events import delivery
from afaudit.audits.parts import Inquiry
from afaudit.audits.result import Indicator, Verdict
from afaudit.audits.verdicts import doubted, rate
from afaudit.database import Row
from afaudit.settings.audits import TestRun

FEWEST_TURNS = 20
UNSETTLED = "what is still pending could undo a pass"
FAILURES = {
    "test_p95_seconds": (
        "replies were too slow",
        "Find where the wait rises in the table of concurrency.",
    ),
    "test_success": (
        "too few conversations succeeded",
        "Run the reliability audit on it, with --include-test.",
    ),
    "test_trip_seconds": ("no breaker opened in time", "Lower the breaker's threshold."),
    "test_recovery_minutes": (
        "recovery took too long",
        "Shorten the breaker's pause, and the retries' backoff.",
    ),
    "test_lost_events": ("events were lost", "Run the events audit on it, and replay them."),
    "test_drift": (
        "it got worse as it ran",
        "Look for what piles up: records, queued jobs or context.",
    ),
}


def judge(during: Inquiry, test: TestRun, seen: Row, drifts: list[Row]) -> Iterator[Indicator]:
    if target := test.p95_under_seconds:
        p95 = seen["p95_seconds"]
        latency = _at_most("test_p95_seconds", p95, target, is_seen=p95 is not None)
        latency = doubted(latency, "too few turns", seen["answered"] < FEWEST_TURNS)
        yield doubted(latency, UNSETTLED, (seen["worst_p95_seconds"] or 0) > target)
    if target := test.success_target:
        success = rate("test_success", seen["successes"], seen["judged"], target)
        could_fail = seen["successes"] < target * (seen["judged"] + seen["unsettled"])
        yield doubted(success, UNSETTLED, could_fail)
    if target := test.breaker_opens_within_seconds:
        trip = _at_most("test_trip_seconds", seen["trip_seconds"], target, is_seen=seen["breakers"])
        yield doubted(trip, "say which `breaker` must open", seen["breakers"] > 1)
    if target := test.recovery_within_minutes:
        yield _recovery(during, test, target)
    if test.no_event_lost:
        events = Inquiry("events", during.database, during.scope)
        delivery.prepare(events)
        rows, _, gaps = delivery.deliveries(events)
        is_awaited = any(row["awaited"] for row in rows)
        yield doubted(replace(gaps, name="test_lost_events"), UNSETTLED, is_awaited)
    if test.kind == "soak":
        rising = [row["measure"] for row in drifts if row["is_rising"]]
        drift = _at_most("test_drift", len(rising), 0, is_seen=bool(drifts))
        yield replace(drift, note=f"Rising: {', '.join(rising)}.") if rising else drift


def _recovery(during: Inquiry, test: TestRun, target: float) -> Indicator:
    found = during.row("recovery", fault_ended_at=during.scope.settings.in_utc(test.fault_ended_at))
    recovery = _at_most(
        "test_recovery_minutes", found["at_most_minutes"], target, is_seen=found["turns"]
    )
    if recovery.verdict == "breach" and found["at_least_minutes"] <= target:
        return replace(recovery, verdict="inconclusive", note="too few answered turns to tell")
    return recovery


def _at_most(name: str, value: float | None, target: float, *, is_seen: bool) -> Indicator:
    """What was looked for and never came is a breach."""
    if not is_seen:
        return Indicator(name, None, None, target=target, verdict="no_data")
    verdict: Verdict = "pass" if value is not None and value <= target else "breach"
    return Indicator(
        name, None, value if isfinite(value or 0) else None, target=target, verdict=verdict
    )
