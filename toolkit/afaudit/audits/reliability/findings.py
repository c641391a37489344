"""Turns the audit's tables into findings: what happened, examples, and what to change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from afaudit.audits.core import Cause, Figure, Finding, symptom
from afaudit.audits.core.figures import WITHIN_NOISE
from afaudit.audits.core.result import MOST_OF_A_KIND, Severity, examples
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import causes, other_judges, outages, remedies
from afaudit.audits.reliability.causes import Tables
from afaudit.database import Row
from afaudit.words import between, count, percent, target_percent, when

# Rarer things stay in the tables.
MIN_REPEATS = 3

MISSED = {
    "mtbf_hours": ("has incidents too often", "hours"),
    "mttr_minutes": ("recovers too slowly", "minutes"),
    "reply_latency_p95_seconds": ("replies too slowly at the 95th percentile", "seconds"),
}


def find(figures: Sequence[Figure], tables: Tables, scope: Scope) -> Iterator[Finding]:
    for figure in figures:
        if figure.agent and figure.is_missed:
            cause = causes.of_missed_target(figure, tables, scope.until)
            yield replace(_breach(figure, tables, scope), cause=cause)
        elif figure.name == "conversation_success" and figure.value is None:
            yield from _no_traffic(figure, tables)
    incidents = tables["incidents"].to_dicts()
    subjects, apart = outages.apportion(incidents, tables["outages"].to_dicts())
    yield from (_incident(*pair, scope) for pair in zip(incidents, subjects, strict=True))
    yield from (_outage(row, scope) for row in apart)
    yield from (_unanswered(row, scope) for row in tables["unanswered"].to_dicts())
    yield from (_silence(row, scope) for row in tables["silences"].to_dicts())
    yield from _bad_outcomes(tables["outcome_reasons"])
    yield from _failure_modes(tables["failure_modes"], scope)
    yield from _burn_alerts(tables, scope)
    yield from _contradicted(tables["contradicted"])
    if scope.options.include_test:
        yield from other_judges.findings(tables["test_results"])


def _main_failure(agent: str | None, tables: Tables, scope: Scope) -> tuple[str, tuple[str, ...]]:
    """The remedy for the agent's commonest way to fail, with examples of it."""
    modes = tables["failure_modes"].filter(agent=agent).to_dicts()
    handoffs = tables["outcome_reasons"].filter(agent=agent, outcome="failed_handoff").to_dicts()
    if not modes and not handoffs:
        return remedies.FOR_CAUSE["other"], ()
    top = max(modes + handoffs, key=lambda row: row["conversations"])
    remedy = (
        remedies.for_cause(top["cause"], scope)
        if "cause" in top
        else remedies.FOR_REASON[top["code"]]
    )
    where = f"{top['reason']} ({count(top['conversations'], 'conversation')})"
    return f"Start with the commonest failure: {where}. {remedy}", examples(top)


def _breach(figure: Figure, tables: Tables, scope: Scope) -> Finding:
    agent, value, target = figure.agent, figure.value, figure.target or 0
    is_noise = figure.note == WITHIN_NOISE
    severity: Severity = "medium" if is_noise else "high"
    noise = " The gap is within noise: the 95% interval includes the target." if is_noise else ""
    if figure.name in MISSED:
        title, unit = MISSED[figure.name]
        unknown = (
            "Over 5% of turns got no reply, against"
            if figure.note == "no reply"
            else "An open incident is past"
        )
        measured = unknown if value is None else f"{value:,.1f} {unit}, against"
        evidence = f"{measured} a target of {target:g} {unit}."
        if figure.name.startswith("reply_latency"):
            row = tables["latency"].filter(agent=agent).row(0, named=True)
            remedy = remedies.FOR_CAUSE["timeout"]
        else:
            row = tables["incidents"].filter(agent=agent).sort("failed_turns").row(-1, named=True)
            remedy = (
                f"Start with its worst incident, in which {remedies.CAUSES[row['cause']]}. "
                f"{remedies.for_cause(row['cause'], scope)}"
            )
        return Finding(severity, f"{agent} {title}", evidence + noise, remedy, agent, examples(row))
    evidence = (
        f"{figure.numerator:,} of {figure.denominator:,} conversations succeeded "
        f"({percent(value or 0, beside=target)})."
    )
    if figure.topic is None:
        budget = tables["error_budgets"].filter(agent=agent).row(0, named=True)
        evidence += (
            f" {budget['failed']:,} failed and {budget['allowed']:,} were allowed; the error "
            f"budget was gone by {when(budget['exhausted_at'], scope.zone)}."
        )
    subject = f"{agent}'s topic {figure.topic}" if figure.topic else agent
    title = f"{subject} missed its {target_percent(target)} success target"
    remedy, sessions = _main_failure(agent, tables, scope)
    return Finding(severity, title, evidence + noise, remedy, agent, sessions)


def _no_traffic(figure: Figure, tables: Tables) -> Iterator[Finding]:
    if figure.agent and tables["outcomes"].filter(agent=figure.agent).is_empty():
        yield Finding(
            "medium",
            f"{figure.agent} has no conversations in this window",
            "It was asked for by name or in the settings, and no session of it is loaded.",
            "Check that the name is the agent's API name, that it is active, and that the export "
            "covers these dates.",
            figure.agent,
            cause=Cause(f"absent {figure.agent}", symptom_of=(f"shift {figure.agent} traffic",)),
        )


def _incident(row: Row, subject: Row | None, scope: Scope) -> Finding:
    length = between(row["started_at"], row["ended_at"] or row["last_failed_at"])
    state = f"an incident of {length}" if row["ended_at"] else f"an open incident, {length} so far"
    step = f" in {row['step']}" if row["step"] else ""
    evidence = (
        f"From {when(row['started_at'], scope.zone)}, {row['failed_turns']:,} of "
        f"{count(row['turns'], 'turn')} failed, in {count(row['conversations'], 'conversation')}. "
        f"Most often: {row['reason']}{step}. It could have been detected after "
        f"{between(row['started_at'], row['detected_at'])}."
    )
    title = f"{row['agent']} had {state}: {remedies.CAUSES[row['cause']]}"
    remedy = remedies.for_cause(row["cause"], scope)
    cause = causes.of_incident(subject) if subject else causes.of_explained(row)
    return Finding("high", title, evidence, remedy, row["agent"], examples(row), cause=cause)


def _outage(row: Row, scope: Scope) -> Finding:
    cause = replace(causes.of_incident(row), culprit=row["culprit"])
    turns = count(row["turns"], "call" if row["action"] else "turn")
    return Finding(
        "high",
        cause.title or row["reason"],
        f"From {when(row['started_at'], scope.zone)}, {row['failed_turns']:,} of {row['agent']}'s "
        f"{turns} failed this way, in {count(row['conversations'], 'conversation')}.",
        remedies.for_cause(row["cause"], scope),
        row["agent"],
        examples(row),
        cause=cause,
    )


def _unanswered(row: Row, scope: Scope) -> Finding:
    return Finding(
        "high",
        f"{row['agent']} may have stopped answering",
        f"Its last {count(row['turns'], 'turn')}, in {count(row['conversations'], 'conversation')} "
        f"from {when(row['started_at'], scope.zone)}, have no reply. The rows may only be late.",
        "Try the agent now. If it answers, load fresh data and these turns will settle.",
        row["agent"],
        examples(row),
        cause=Cause(
            f"timeouts {row['agent']}",
            conversations=row["conversations"],
            started_at=row["started_at"],
            is_tentative=True,
        ),
    )


def _silence(row: Row, scope: Scope) -> Finding:
    company = " No other agent had one either." if row["is_hole"] else ""
    return Finding(
        "medium",
        f"{row['agent']} was silent for {between(row['started_at'], row['ended_at'])}",
        f"No session started from {when(row['started_at'], scope.zone)}, when about "
        f"{row['expected_conversations']:,} usually do.{company} If no session can start, no "
        "turn fails, so an outage like this shows nowhere else.",
        "Check that the export covers this time. If it does, and it was no holiday, check "
        "whether the agent or its channel was switched off.",
        row["agent"],
        cause=causes.of_silence(row),
    )


def _bad_outcomes(reasons: pl.DataFrame) -> Iterator[Finding]:
    for row in reasons.filter(pl.col("outcome").is_in(["failed_handoff", "incomplete"])).to_dicts():
        number = row["conversations"]
        if row["outcome"] == "incomplete":
            title = f"{count(number, 'conversation')} of {row['agent']} could not be judged"
            remedy = remedies.LOAD_MISSING_ROWS
        else:
            title = f"{count(number, 'handoff')} from {row['agent']} reached nobody"
            remedy = remedies.FOR_REASON[row["code"]]
        severity: Severity = "medium" if number >= MIN_REPEATS else "low"
        yield Finding(
            severity,
            title,
            f"In each, {row['reason']}.",
            remedy,
            row["agent"],
            examples(row),
            cause=symptom(f"handoffs {row['agent']}", f"steady failures {row['agent']}")
            if row["outcome"] == "failed_handoff"
            else None,
        )


def _failure_modes(modes: pl.DataFrame, scope: Scope) -> Iterator[Finding]:
    recurring = modes.filter(pl.col("conversations_outside_incidents") >= MIN_REPEATS)
    for row in recurring.head(MOST_OF_A_KIND).to_dicts():
        step = f" The commonest step was {row['commonest_step']}." if row["commonest_step"] else ""
        yield Finding(
            "low",
            f"{row['agent']} keeps failing with: {row['reason']}",
            f"{count(row['failed_turns'], 'turn')} failed this way, in "
            f"{count(row['conversations'], 'conversation')}, "
            f"{row['conversations_outside_incidents']:,} of them outside any incident.{step}",
            remedies.for_cause(row["cause"], scope),
            row["agent"],
            examples(row),
            cause=symptom(
                f"failures {row['agent']} {row['reason']}", f"steady failures {row['agent']}"
            ),
        )


def _burn_alerts(tables: Tables, scope: Scope) -> Iterator[Finding]:
    for _, alerts in tables["burn_alerts"].group_by("agent", maintain_order=True):
        peak = alerts.sort("peak_burn_rate", maintain_order=True).row(-1, named=True)
        yield Finding(
            "medium" if "page" in alerts["action"] else "low",
            f"{peak['agent']} burned its error budget {peak['peak_burn_rate']:.1f} times too fast",
            f"{count(len(alerts), 'burn-rate alert')} would have fired. In the worst, from "
            f"{when(peak['started_at'], scope.zone)}, {peak['failed']:,} of {peak['judged']:,} "
            f"conversations failed within {peak['window_hours']} hours.",
            remedies.SLOW_THE_BURN,
            peak["agent"],
            examples(peak),
            cause=causes.of_burn(alerts, tables),
        )


def _contradicted(contradicted: pl.DataFrame) -> Iterator[Finding]:
    for row in contradicted.filter(pl.col("contradicted") >= MIN_REPEATS).to_dicts():
        yield Finding(
            "low",
            f"{row['contradicted']:,} of {row['agent']}'s successes may have solved nothing",
            f"No turn failed, yet Salesforce's last verdict was UNRESOLVED in "
            f"{row['unresolved']:,} and the user gave a thumbs-down in {row['rated_bad']:,}. "
            f"{row['with_verdict']:,} successes have a verdict or a rating.",
            "Read the examples for requests that no topic or action covers.",
            row["agent"],
            examples(row),
        )
