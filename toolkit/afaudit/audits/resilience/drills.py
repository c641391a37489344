"""Load, fault-injection, chaos and soak tests: a verdict on each thing that was expected."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from math import isfinite
from statistics import fmean

import polars as pl

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.resilience import measures
from afaudit.audits.resilience.expectations import FAILURES, expectations
from afaudit.audits.resilience.settings import Resilience
from afaudit.database import Row
from afaudit.stats import changes
from afaudit.words import between, duration, percent

# The chance of any false alarm of drift in one test, which its three measures share.
LEVEL = 0.05
LEAST_DRIFT, FEWEST_BLOCKS = 1.1, 8
SOAK = timedelta(hours=72)
DRIFT = {
    "test": pl.String,
    "measure": pl.String,
    "first_third": pl.Float64,
    "last_third": pl.Float64,
}
LOADS = {
    "test": pl.String,
    "concurrent_up_to": pl.Int64,
    "turns": pl.Int64,
    "p95_seconds": pl.Float64,
    "p99_seconds": pl.Float64,
}
RUNS = dict.fromkeys(("test", "kind", "window"), pl.String) | {
    "turns": pl.Int64,
    "p95_seconds": pl.Float64,
    "success_rate": pl.Float64,
}


def examine(inquiry: Inquiry[Resilience]) -> Outputs:
    scope, settings = inquiry.scope, inquiry.settings
    runs: list[tuple[object, ...]] = []
    drifts: list[Row] = []
    loads = [pl.DataFrame(schema=LOADS)]
    if not settings.tests:
        yield measures.TEST_P95_SECONDS.of(None)
    for name, test in settings.tests.items():
        since, until = scope.settings.span(f"resilience.tests.{name}", test.since, test.until)
        if until <= scope.asked_since or (since >= scope.until and not scope.is_current):
            yield f"The test {name} is outside the window."
            continue
        fault_at = scope.settings.in_utc(test.fault_started_at) or since
        if fault_at > scope.now:
            yield f"The test {name} has not run yet."
            continue
        before = (since - (until - since), since)
        if test.baseline_since:
            before = scope.settings.span(
                f"resilience.tests.{name}", test.baseline_since, test.baseline_until
            )
        for window, span in (("baseline", before), ("test", (since, until))):
            during = _within(inquiry, *span)
            seen = during.row("test_window", fault_started_at=fault_at, breaker=test.breaker)
            success = seen["successes"] / seen["judged"] if seen["judged"] else None
            p95 = seen["p95_seconds"] if isfinite(seen["p95_seconds"] or 0) else None
            runs.append((name, test.kind, window, seen["turns"], p95, success))
        loads.append(during.frame("concurrency", test=name))
        drifts += (own := list(_drift(during, name)))
        for figure in expectations(during, test, seen, own):
            yield replace(figure, topic=name, window=(since, until))
            if figure.is_missed:
                what, remedy = FAILURES[figure.measure]
                evidence = (
                    figure.note or "Its figures are beside the baseline's in the table of tests."
                )
                yield Finding(
                    "high",
                    f"The test {name} failed: {what}",
                    evidence,
                    remedy,
                    cause=Cause(
                        f"test {name} {figure.name}",
                        about(figure.measure, topic=name),
                        events=1,
                        last_at=until,
                        is_tentative=until > scope.now,
                        symptom_of=(f"test {name}",),
                    ),
                )
        if test.kind == "load" and not settings.is_full_copy and scope.is_sandbox is not False:
            yield (
                f"The load test {name} is not known to have run in a Full Copy sandbox. Less data "
                "gives false comfort."
            )
        if test.kind == "soak" and until - since < SOAK:
            yield f"The soak test {name} ran for {between(since, until)}, short of 72 hours."
    inquiry.tables["test_runs"] = pl.DataFrame(runs, schema=RUNS, orient="row")
    inquiry.tables["concurrency"] = pl.concat(loads)
    inquiry.tables["drift"] = pl.DataFrame(
        drifts, schema=DRIFT | {"early": pl.String, "late": pl.String, "is_rising": pl.Boolean}
    )


def _within(inquiry: Inquiry[Resilience], since: datetime, until: datetime) -> Inquiry:
    scope = inquiry.scope.moved(since, until, include_test=True)
    return Inquiry(inquiry.audit, inquiry.database, scope)


def _drift(during: Inquiry, name: str) -> Iterator[Row]:
    for measure, blocks in during.frame("drift_blocks").iter_rows():
        if len(blocks) >= FEWEST_BLOCKS:
            first, last = fmean(blocks[: len(blocks) // 3]), fmean(blocks[-(len(blocks) // 3) :])
            is_rising = last > LEAST_DRIFT * first and changes.rising(blocks) < LEVEL / 3
            unit = percent if measure == "failed turns" else duration
            yield {
                "test": name,
                "measure": measure,
                "first_third": first,
                "last_third": last,
                "early": unit(first),
                "late": unit(last),
                "is_rising": is_rising,
            }
