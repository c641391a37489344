"""A figure for each thing that a test expected."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite

from afaudit.audits import events
from afaudit.audits.core import Figure, Inquiry, Measure
from afaudit.audits.events import delivery
from afaudit.audits.resilience import measures
from afaudit.audits.resilience.settings import TestRun
from afaudit.database import Row

FEWEST_TURNS = 20
UNSETTLED = "what is still pending could undo a pass"
FAILURES = {
    measures.TEST_P95_SECONDS: (
        "replies were too slow",
        "Find where the wait rises in the table of concurrency.",
    ),
    measures.TEST_SUCCESS: (
        "too few conversations succeeded",
        "Run the reliability audit on it, with --include-test.",
    ),
    measures.TEST_TRIP_SECONDS: ("no breaker opened in time", "Lower the breaker's threshold."),
    measures.TEST_RECOVERY_MINUTES: (
        "recovery took too long",
        "Shorten the breaker's pause, and the retries' backoff.",
    ),
    measures.TEST_LOST_EVENTS: ("events were lost", "Run the events audit on it, and replay them."),
    measures.TEST_DRIFT: (
        "it got worse as it ran",
        "Look for what piles up: records, queued jobs or context.",
    ),
}


def expectations(during: Inquiry, test: TestRun, seen: Row, drifts: list[Row]) -> Iterator[Figure]:
    if target := test.p95_under_seconds:
        p95 = seen["p95_seconds"]
        latency = _at_most(measures.TEST_P95_SECONDS, p95, target, is_seen=p95 is not None)
        latency = latency.doubted("too few turns", seen["answered"] < FEWEST_TURNS)
        yield latency.doubted(UNSETTLED, (seen["worst_p95_seconds"] or 0) > target)
    if target := test.success_target:
        success = measures.TEST_SUCCESS.rate(seen["successes"], seen["judged"], target)
        could_fail = seen["successes"] < target * (seen["judged"] + seen["unsettled"])
        yield success.doubted(UNSETTLED, could_fail)
    if target := test.breaker_opens_within_seconds:
        trip = _at_most(
            measures.TEST_TRIP_SECONDS, seen["trip_seconds"], target, is_seen=seen["breakers"]
        )
        yield trip.doubted("say which `breaker` must open", seen["breakers"] > 1)
    if target := test.recovery_within_minutes:
        yield _recovery(during, test, target)
    if test.no_event_lost:
        rows, _, gaps = delivery.deliveries(during.of(events.AUDIT))
        is_awaited = any(row["awaited"] for row in rows)
        yield replace(gaps, measure=measures.TEST_LOST_EVENTS).doubted(UNSETTLED, is_awaited)
    if test.kind == "soak":
        rising = [row["measure"] for row in drifts if row["is_rising"]]
        drift = _at_most(measures.TEST_DRIFT, len(rising), 0, is_seen=bool(drifts))
        yield replace(drift, note=f"Rising: {', '.join(rising)}.") if rising else drift


def _recovery(during: Inquiry, test: TestRun, target: float) -> Figure:
    found = during.row("recovery", fault_ended_at=during.scope.settings.in_utc(test.fault_ended_at))
    recovery = _at_most(
        measures.TEST_RECOVERY_MINUTES, found["at_most_minutes"], target, is_seen=found["turns"]
    )
    if recovery.is_missed and found["at_least_minutes"] <= target:
        return recovery.unsettled("too few answered turns to tell")
    return recovery


def _at_most(measure: Measure, value: float | None, target: float, *, is_seen: bool) -> Figure:
    """What was looked for and never came has missed its target."""
    figure = measure.of(value if is_seen and isfinite(value or 0) else None, target=target)
    return figure.settled((value is not None and value <= target) if is_seen else None)
