"""Load, fault-injection, chaos and soak tests: a verdict on each thing that was expected."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from math import isfinite
from statistics import fmean

import polars as pl

from afaudit.audits.events.delivery import deliveries
from afaudit.audits.parts import Inquiry, Outputs, rate
from afaudit.audits.result import Finding, Indicator, Verdict
from afaudit.audits.words import between
from afaudit.database import Row
from afaudit.errors import BadSetting
from afaudit.settings.audits import TestRun
from afaudit.stats import changes

# The chance of any false alarm of drift in one test, which its three measures share.
LEVEL = 0.05
LEAST_DRIFT, FEWEST_BLOCKS, FEWEST_TURNS = 1.1, 8, 20
SOAK = timedelta(hours=72)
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
DRIFT = {
    "test": pl.String,
    "measure": pl.String,
    "first_third": pl.Float64,
    "last_third": pl.Float64,
}
RUNS = dict.fromkeys(("test", "kind", "window"), pl.String) | {
    "turns": pl.Int64,
    "p95_seconds": pl.Float64,
    "success_rate": pl.Float64,
}


def examine(ask: Inquiry) -> Outputs:
    scope, settings = ask.scope, ask.scope.settings.resilience
    runs: list[Row] = []
    drifts: list[Row] = []
    loads = [_within(ask, scope.until, scope.until).frame("concurrency", test="")]
    if not settings.tests:
        yield Indicator("test_p95_seconds", None, None)
    for name, test in settings.tests.items():
        since, until = _span(ask, name, test.since, test.until)
        if until <= scope.since or (since >= scope.until and not scope.is_current):
            yield f"The test {name} is outside the window."
            continue
        before = test.baseline_since and _span(ask, name, test.baseline_since, test.baseline_until)
        baseline = _within(ask, *(before or (since - (until - since), since))).row(
            "test_window", fault_started_at=since
        )
        during = _within(ask, since, until)
        seen = during.row(
            "test_window", fault_started_at=scope.settings.in_utc(test.fault_started_at) or since
        )
        for window, row in (("baseline", baseline), ("test", seen)):
            success = row["successes"] / row["judged"] if row["judged"] else None
            p95 = row["p95_seconds"] if isfinite(row["p95_seconds"] or 0) else None
            runs.append(
                row
                | {
                    "test": name,
                    "kind": test.kind,
                    "window": window,
                    "success_rate": success,
                    "p95_seconds": p95,
                }
            )
        loads.append(during.frame("concurrency", test=name))
        drifts += (own := list(_drift(during, name)))
        for indicator in _judge(during, test, seen, own):
            yield replace(indicator, topic=name)
            if indicator.verdict == "breach":
                what, remedy = FAILURES[indicator.name]
                evidence = (
                    indicator.note or "Its figures are beside the baseline's in the table of tests."
                )
                yield Finding("high", f"The test {name} failed: {what}", evidence, remedy)
        if test.kind == "load" and not settings.is_full_copy and scope.is_sandbox is not False:
            yield (
                f"The load test {name} is not known to have run in a Full Copy sandbox. Less data "
                "gives false comfort."
            )
        if test.kind == "soak" and until - since < SOAK:
            yield f"The soak test {name} ran for {between(since, until)}, short of 72 hours."
    ask.tables["test_runs"] = pl.DataFrame(runs, schema=RUNS)
    ask.tables["concurrency"] = pl.concat(loads)
    ask.tables["drift"] = pl.DataFrame(drifts, schema=DRIFT | {"is_rising": pl.Boolean})
    scope.apply(ask.database)


def _span(ask: Inquiry, name: str, *moments: datetime | None) -> tuple[datetime, datetime]:
    since, until = map(ask.scope.settings.in_utc, moments)
    if not since or not until or since >= until:
        raise BadSetting(f"resilience.tests.{name}: each window's since must be before its until.")
    return since, until


def _within(ask: Inquiry, since: datetime, until: datetime) -> Inquiry:
    options = ask.scope.options.model_copy(update={"include_test": True})
    scope = replace(ask.scope, since=since, until=until, options=options)
    scope.apply(ask.database)
    return Inquiry(ask.audit, ask.database, scope)


def _drift(during: Inquiry, name: str) -> Iterator[Row]:
    for measure, blocks in during.frame("drift_blocks").iter_rows():
        if len(blocks) >= FEWEST_BLOCKS:
            first, last = fmean(blocks[: len(blocks) // 3]), fmean(blocks[-(len(blocks) // 3) :])
            is_rising = last > LEAST_DRIFT * first and changes.rising(blocks) < LEVEL / 3
            yield {
                "test": name,
                "measure": measure,
                "first_third": first,
                "last_third": last,
                "is_rising": is_rising,
            }


def _judge(during: Inquiry, test: TestRun, seen: Row, drifts: list[Row]) -> Iterator[Indicator]:
    def at_most(name: str, value: float | None, target: float, *, is_seen: bool) -> Indicator:
        verdict: Verdict = "pass" if value is not None and value <= target else "breach"
        shown = value if is_seen and isfinite(value or 0) else None
        return Indicator(
            name, None, shown, target=target, verdict=verdict if is_seen else "no_data"
        )

    if target := test.p95_under_seconds:
        latency = at_most(
            "test_p95_seconds", seen["p95_seconds"], target, is_seen=seen["p95_seconds"] is not None
        )
        is_thin = latency.verdict == "pass" and seen["answered"] < FEWEST_TURNS
        yield replace(latency, verdict="inconclusive", note="too few turns") if is_thin else latency
    if test.success_target:
        yield rate("test_success", seen["successes"], seen["judged"], test.success_target)
    if target := test.breaker_opens_within_seconds:
        yield at_most(
            "test_trip_seconds", seen["trip_seconds"], target, is_seen=seen["has_breaker_log"]
        )
    if target := test.recovery_within_minutes:
        found = during.row(
            "recovery", fault_ended_at=during.scope.settings.in_utc(test.fault_ended_at)
        )
        recovery = at_most(
            "test_recovery_minutes", found["at_most_minutes"], target, is_seen=found["turns"] > 0
        )
        is_unknown = recovery.verdict == "breach" and found["at_least_minutes"] <= target
        yield (
            replace(recovery, verdict="inconclusive", note="too little traffic to tell")
            if is_unknown
            else recovery
        )
    if test.no_event_lost:
        _, _, gaps = deliveries(replace(during, audit="events"))
        yield replace(gaps, name="test_lost_events")
    if test.kind == "soak":
        rising = [row["measure"] for row in drifts if row["is_rising"]]
        drift = at_most("test_drift", len(rising), 0, is_seen=bool(drifts))
        yield replace(drift, note=f"Rising: {', '.join(rising)}.") if rising else drift
