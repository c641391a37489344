"""The facts of one occurrence of a problem, for its postmortem."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from afaudit.audits import reliability, skew
from afaudit.audits.core import Inquiry
from afaudit.audits.core.causes import ERRORS, FAILED_HANDOFFS
from afaudit.audits.core.result import MOMENT, AuditResult
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview.coincidences import came_with
from afaudit.audits.problems.problem import Occurrence, Problem
from afaudit.audits.problems.remedies import remedy_for
from afaudit.audits.problems.turns import mark_turns
from afaudit.audits.reliability import incidents
from afaudit.database import Database, Row, query
from afaudit.people.masking import masked
from afaudit.words import count, duration, percent

TIMELINE = pl.Schema({"time": MOMENT, "event": pl.String()})
SPANS = pl.Schema({"agent": pl.String(), "started_at": MOMENT, "ended_at": MOMENT})
# A trait sets turns apart if those with it are affected this much more, and beyond chance.
RISK_RATIO, Z = 1.5, 3
MOST_STEPS = MOST_FINDINGS = 6

type Results = Mapping[str, AuditResult]


@dataclass(frozen=True, repr=False)
class Facts:
    problem: Problem
    occurrence: Occurrence
    scope: Scope
    remedy: str
    timeline: pl.DataFrame
    # Each is in sentences.
    impact: list[str]
    defences: list[str]
    # None where no turns can be set against others.
    traits: pl.DataFrame | None
    step_times: pl.DataFrame
    example_sessions: list[str]
    tests: Row | None


def gather(
    database: Database, scope: Scope, results: Results, problem: Problem, occurrence: Occurrence
) -> Facts:
    since, until = mark_turns(database, scope, problem, occurrence)
    reach = database.rows(query("problems/reach"))
    has_turns = bool(reach) and occurrence.shows_as is not None
    traits = database.frame(
        query("problems/traits"), **Inquiry(skew.AUDIT, database, scope).bound()
    )
    steps = database.frame(query("problems/step_times")).head(MOST_STEPS if has_turns else 0)
    fallbacks = database.rows(query("problems/fallbacks"), since=since, until=until)
    events = [
        *_own_events(occurrence, results),
        *_coincidences(Inquiry(reliability.AUDIT, database, scope), occurrence),
        *((note.noted_at, "A note was added") for note in problem.notes),
    ]
    tests = (row for row in case_results(database) if row["problem_id"] == problem.id)
    return Facts(
        problem,
        occurrence,
        scope,
        remedy_for(occurrence, results) if occurrence.sightings else problem.remedy,
        pl.DataFrame(events, schema=TIMELINE, orient="row")
        .unique(maintain_order=True)
        .sort("time", maintain_order=True),
        list(_impact(occurrence, reach, results)),
        list(_defences(occurrence, fallbacks, results, scope))
        if occurrence.shows_as == ERRORS
        else [],
        _telling(traits) if has_turns else None,
        steps,
        [id for row in reach for id in row["example_sessions"]][:5],
        next(tests, None),
    )


def case_results(database: Database) -> list[Row]:
    asked = database.rows(query("problems/test_utterances"))
    return database.rows(
        query("problems/case_results"),
        sessions=[row["session_id"] for row in asked],
        utterances=[wording(row["utterance"]) for row in asked],
        loads=[row["load_id"] for row in asked],
    )


def wording(utterance: str) -> str:
    """What stays of a case's utterance when people put their own test data in it."""
    return re.sub(r"[A-Za-z#$-]{0,20}\[(email|link|number|id)]", "[]", masked(utterance)).strip()


def _rows(results: Results, audit: str, table: str, occurrence: Occurrence) -> list[Row]:
    """The rows of the occurrence's agents that began in it."""
    start, end = occurrence.started_at, occurrence.ended_at
    return [
        row
        for row in (results[audit].rows(table) if audit in results and start else ())
        if row["agent"] in occurrence.agents
        and start <= row["started_at"]
        and (end is None or row["started_at"] <= end)
    ]


def _own_events(occurrence: Occurrence, results: Results) -> Iterator[tuple[datetime, str]]:
    if occurrence.started_at:
        yield occurrence.started_at, "It began"
    if occurrence.shows_as == ERRORS and not occurrence.culprits:
        for row in _rows(results, "reliability", "incidents", occurrence):
            yield row["detected_at"], f"It could first be detected in {row['agent']}"
            yield row["last_failed_at"], f"{row['agent']}'s last turn to fail"
    if occurrence.shows_as in (ERRORS, FAILED_HANDOFFS):
        alerts = reversed(_rows(results, "reliability", "burn_alerts", occurrence))
        for (agent, action), at in {
            (row["agent"], row["action"]): row["started_at"] for row in alerts
        }.items():
            yield at, f"{agent}'s burn rate first called for a {action}"
    if occurrence.ended_at:
        yield occurrence.ended_at, "It was over" if occurrence.started_at else "It was last seen"
    if occurrence.deadline:
        yield occurrence.deadline, "The deadline"


def _coincidences(inquiry: Inquiry, occurrence: Occurrence) -> Iterator[tuple[datetime, str]]:
    agents = occurrence.agents if occurrence.started_at else ()
    spans = [(agent, occurrence.started_at, occurrence.ended_at) for agent in agents]
    # Other incidents are no part of what is usual.
    others = incidents.whole_history(inquiry).result().select(SPANS.names())
    own = pl.DataFrame(spans, schema=SPANS, orient="row")
    is_own = pl.col("started_at").is_between(
        occurrence.started_at or inquiry.scope.until, occurrence.ended_at or inquiry.scope.until
    )
    found = came_with(inquiry, pl.concat([own, others.remove(is_own)]))
    for row in found.join(own, on=["agent", "started_at"], how="semi").to_dicts():
        if row["lane"] == "Releases":
            yield row["first_at"], f"{row['name']} was released"
        else:
            yield row["first_at"], f"{row['lane']}: {row['name']}, the first of {row['times']:,}"


def _impact(occurrence: Occurrence, reach: list[Row], results: Results) -> Iterator[str]:
    if occurrence.conversations is not None:
        yield f"It affected {count(occurrence.conversations, 'conversation')}."
    findings = list(dict.fromkeys(own.finding for own in occurrence.sightings))
    for finding in findings[:MOST_FINDINGS]:
        yield f"{finding.title}. {finding.evidence}" if len(findings) > 1 else finding.evidence
    budgets = results["reliability"].rows("error_budgets") if "reliability" in results else []
    allowed = {row["agent"]: row["failed"] / row["burn_rate"] for row in budgets if row["failed"]}
    for row in reach if occurrence.shows_as in (ERRORS, FAILED_HANDOFFS) else ():
        if row["agent"] in allowed:
            spent = percent(row["failed"] / allowed[row["agent"]])
            yield (
                f"{count(row['failed'], 'conversation')} of {row['agent']} failed, which spent "
                f"{spent} of its error budget for the window."
            )


def _defences(
    occurrence: Occurrence, fallbacks: list[Row], results: Results, scope: Scope
) -> Iterator[str]:
    guarded = _rows(results, "resilience", "incident_trips", occurrence)
    for row in guarded:
        seconds = row["time_to_trip_seconds"]
        what = "never opened" if seconds is None else f"opened after {duration(seconds)}"
        yield f"The breaker for {row['agent']} {what}."
    # Breakers are matched to incidents, so nothing is known of a part of one.
    if not guarded and not occurrence.culprits:
        has_log = "breaker_log" in scope.loaded
        yield "No logged breaker guards what failed." if has_log else "No breaker log is loaded."
    for row in fallbacks:
        requests = count(row["attempts"], "request")
        yield f"The {row['tier']} tier served {row['served']:,} of {requests}."
    if not fallbacks:
        has_log = "fallback_log" in scope.loaded
        yield "No fallback was tried." if has_log else "No fallback log is loaded."


def _telling(traits: pl.DataFrame) -> pl.DataFrame:
    """The traits whose turns are clearly more often affected than the others."""
    rows = traits.filter(pl.col("other_turns") > 0).with_columns(
        share=pl.col("affected") / pl.col("turns"),
        other_share=pl.col("other_affected") / pl.col("other_turns"),
    )
    pooled = (pl.col("affected") + pl.col("other_affected")) / (
        pl.col("turns") + pl.col("other_turns")
    )
    error = (pooled * (1 - pooled) * (1 / pl.col("turns") + 1 / pl.col("other_turns"))).sqrt()
    z = (pl.col("share") - pl.col("other_share")) / error
    is_telling = (pl.col("share") >= RISK_RATIO * pl.col("other_share")) & (z.fill_nan(0) >= Z)
    return (
        rows.filter(is_telling, pl.col("affected") >= 3)
        .sort(z, descending=True, maintain_order=True)
        .select("trait", "value", "affected", "turns", "share", "other_share")
    )
