"""The release decision for each agent's newest version, as figures and findings."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from afaudit.audits.comparison import stored
from afaudit.audits.comparison.criteria import CRITERIA
from afaudit.audits.comparison.result import MEASURES, NEW_ERRORS, NO_WORSE, WORSE, Outcome
from afaudit.audits.core import Figure, Finding, Inquiry, Outputs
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
    for outcome in newest.values():
        yield from _figures(outcome)
        if outcome.decision == "roll_back":
            yield _finding(outcome)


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
            yield figure.unsettled("wait" if outcome.decision == "wait" else "not settled")


def _finding(outcome: Outcome) -> Finding:
    statuses = _by_measure(outcome)
    harm = next(own.harm for own in CRITERIA if statuses[own.name]["status"] == WORSE)
    return Finding(
        "high",
        f"{outcome.agent} {outcome.new} {harm} than {outcome.old}",
        f"{outcome.reason} Anything else that changed then could also be the cause.",
        f"Roll back to {outcome.old}. `afaudit compare {outcome.agent}` shows each measure.",
        outcome.agent,
    )
