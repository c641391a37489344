"""The release decision for each agent's newest version, as figures and findings."""

from collections.abc import Iterator
from datetime import datetime
from shlex import quote
from typing import Any

import polars as pl

from afaudit.audits.comparison import stored
from afaudit.audits.comparison.criteria import CRITERIA, SUCCESS
from afaudit.audits.comparison.result import MEASURES, NEW_ERRORS, NO_WORSE, WORSE, Outcome
from afaudit.audits.core import Cause, Figure, Finding, Inquiry, Outputs, about
from afaudit.audits.core.causes import DURING, ERRORS, ROLL_BACK
from afaudit.audits.core.result import MOMENT
from afaudit.audits.resilience import measures
from afaudit.database import Row

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(("agent", "version", "previous", "decision", "reason"), pl.String),
    "released_at": MOMENT,
    **dict.fromkeys(("judged", "previous_judged"), pl.Int64),
    **dict.fromkeys(
        ("success_rate", "previous_rate", "median_seconds", "previous_seconds"), pl.Float64
    ),
    **dict.fromkeys(("is_less_successful", "is_slower"), pl.Boolean),
}


def in_window(inquiry: Inquiry) -> pl.DataFrame:
    """The versions with traffic in the window, each with the one before it."""
    return stored.versions(inquiry).filter(pl.col("in_window") > 0).drop_nulls("previous")


def examine(inquiry: Inquiry) -> Outputs:
    releases = in_window(inquiry).to_dicts()
    outcomes = [
        stored.compare(inquiry, row["agent"], row["previous"], row["version"]) for row in releases
    ]
    rows = list(map(_row, releases, outcomes, strict=True))
    inquiry.tables["releases"] = pl.DataFrame(rows, schema=COLUMNS)
    # Only the newest version gets a verdict. An earlier one is history, and is in the table.
    newest = {outcome.agent: outcome for outcome in outcomes}
    for name, schema, frames in (
        ("release_measures", MEASURES, [outcome.measures for outcome in newest.values()]),
        ("release_errors", NEW_ERRORS, [outcome.new_errors for outcome in newest.values()]),
    ):
        named = [("", schema.to_frame()), *zip(newest, frames, strict=True)]
        inquiry.tables[name] = pl.concat(
            frame.select(pl.repeat(agent, pl.len()).alias("agent"), pl.all())
            for agent, frame in named
        )
    if not newest:
        yield measures.RELEASE_SUCCESS_CHANGE.of(None)
    spans = {row["agent"]: (row["released_at"], row["retired_at"]) for row in releases}
    for outcome in newest.values():
        yield from _figures(outcome)
        if outcome.decision == "roll_back":
            yield _finding(outcome, *spans[outcome.agent])


def _by_measure(outcome: Outcome) -> dict[str, Row]:
    blank = {criterion.name: dict.fromkeys(MEASURES) for criterion in CRITERIA}
    return blank | {row["measure"]: row for row in outcome.measures.to_dicts()}


def _row(release: Row, outcome: Outcome) -> Row:
    success, latency, *_ = _by_measure(outcome).values()
    return release | {
        "decision": outcome.decision,
        "reason": outcome.reason,
        "judged": success["new_count"],
        "previous_judged": success["old_count"],
        "success_rate": success["new_value"],
        "previous_rate": success["old_value"],
        "median_seconds": latency["new_value"],
        "previous_seconds": latency["old_value"],
        "is_less_successful": success["status"] == WORSE,
        "is_slower": latency["status"] == WORSE,
    }


def _figures(outcome: Outcome) -> Iterator[Figure]:
    success, latency, *signals = _by_measure(outcome).values()
    worse = sum(row["status"] == WORSE for row in signals)
    for measure, value, rows in (
        (measures.RELEASE_SUCCESS_CHANGE, success["change_value"], [success]),
        (measures.RELEASE_LATENCY_CHANGE, latency["change_value"], [latency]),
        (measures.RELEASE_SIGNALS_WORSE, worse, signals),
    ):
        topic = f"{outcome.new} against {outcome.old}"
        figure = measure.of(value, None, success["new_count"], agent=outcome.agent, topic=topic)
        statuses = {row["status"] for row in rows}
        if WORSE in statuses:
            yield figure.settled(False)
        elif outcome.decision == "keep" or (
            outcome.decision == "roll_back" and statuses == {NO_WORSE}
        ):
            yield figure.settled(True)
        else:
            yield figure.unsettled(
                "too early to tell" if outcome.decision == "wait" else "not settled"
            )


def _finding(outcome: Outcome, released_at: datetime, retired_at: datetime | None) -> Finding:
    statuses = _by_measure(outcome)
    worst = next(own for own in CRITERIA if statuses[own.name]["status"] == WORSE)
    topic = f"{outcome.new} against {outcome.old}"
    return Finding(
        "high",
        f"{outcome.agent} {outcome.new} {worst.harm} than {outcome.old}",
        f"{outcome.reason} Anything else that changed then could also be the cause.",
        f"Roll back to {outcome.old}. `afaudit compare {quote(outcome.agent)}` shows each measure.",
        outcome.agent,
        cause=Cause(
            f"release {outcome.agent} {outcome.new}",
            about(measures.RELEASE_SUCCESS_CHANGE, outcome.agent, topic),
            title=f"{ROLL_BACK} {outcome.agent} {outcome.new}: it {worst.harm} than {outcome.old}",
            started_at=released_at,
            ended_at=retired_at,
            shows_as=ERRORS if worst is SUCCESS else worst.signal or worst.name,
            explains=(f"release {outcome.agent}",) if worst is SUCCESS else (),
            symptom_of=(f"{DURING}trouble {outcome.agent}",),
        ),
    )
