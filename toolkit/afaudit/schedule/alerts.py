"""What to announce: one trigger and one resolve for each occurrence of a problem."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from afaudit.audits.core.causes import ROLL_BACK
from afaudit.audits.core.result import AuditResult, Indicator, Severity
from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.ledger import Ledger, indicator_of, settings_hash
from afaudit.audits.problems.memory import Memory, Record
from afaudit.audits.problems.problem import NEAR, Occurrence, Problem
from afaudit.audits.problems.remedies import remedy_for
from afaudit.present import headings, problems, readings
from afaudit.words import count, duration, percent, when

# A `blip` began and ended between two runs. A `mute` follows an acceptance, and tells only a pager.
# An `update` is news of one that is open, and tells all but a pager that knows of it.
type Action = Literal["trigger", "resolve", "blip", "mute", "update"]
type Results = Mapping[str, AuditResult]


@dataclass(frozen=True)
class Alert:
    action: Action
    # The same for a trigger and its resolve, and for nothing else.
    dedup_key: str
    problem_id: str
    severity: Severity
    owners: Sequence[str]
    org: str
    heading: str
    lines: list[str]
    link: str | None


def announce(
    ledger: Ledger, before: Memory, results: Results, scope: Scope, watched_since: datetime
) -> Iterator[Alert]:
    """The alerts that are due, worst first. It marks the ledger's records as announced."""
    listed = {problem.id: problem for problem in ledger.problems}
    places = {id: place for place, id in enumerate(listed)}
    earlier = {(record.problem_id, record.number): record for record in before.records}
    for record, occurrence in sorted(
        ledger.entries, key=lambda entry: places.get(entry[0].problem_id, len(places))
    ):
        # An episode that resumes this soon is the same occurrence, so its end is not yet news.
        if record.started_at and occurrence and _has_just_ended(record, scope):
            continue
        problem, was = (
            listed.get(record.problem_id),
            earlier.get((record.problem_id, record.number)),
        )
        action = _action(record, occurrence, problem, was, watched_since)
        if action in ("trigger", "blip"):
            record.triggers += 1
        if action or record.ended_at:
            record.announced = "open" if action in ("trigger", "update") else "closed"
        if action:
            lines = _recovery(record, was, occurrence, results, scope) if record.ended_at else []
            if occurrence and action in ("trigger", "blip", "update"):
                lines = [*_description(occurrence, results, scope), *lines[1:]]
            owners = occurrence.owners if occurrence else list(filter(None, [record.owner]))
            yield _alert(action, record, problem, owners, lines, scope)


def _has_just_ended(record: Record, scope: Scope) -> bool:
    return record.ended_at is not None and scope.until - record.ended_at <= NEAR


def _action(
    record: Record,
    occurrence: Occurrence | None,
    problem: Problem | None,
    was: Record | None,
    watched_since: datetime,
) -> Action | None:
    is_accepted = problem is not None and problem.state == "accepted"
    if record.announced == "open":
        if record.ended_at or is_accepted:
            return "mute" if is_accepted else "resolve"
        is_now, was_then = (own and own.title.startswith(ROLL_BACK) for own in (record, was))
        has_spread = was and was.agents and set(record.agents) - set(was.agents)
        return "update" if has_spread or (is_now and not was_then) else None
    if not occurrence or occurrence.is_tentative or occurrence.planned or is_accepted:
        return None
    if not record.ended_at:
        return "trigger"
    return "blip" if record.announced is None and record.ended_at > watched_since else None


def _alert(
    action: Action,
    record: Record,
    problem: Problem | None,
    owners: Sequence[str],
    lines: list[str],
    scope: Scope,
) -> Alert:
    id, url = record.problem_id, scope.settings.alerts.reports_url
    is_back = record.triggers > 1 or (problem is not None and problem.state == "returned")
    opening = {
        "trigger": "Back" if is_back else "New",
        "blip": "New, and already over",
        "resolve": "Recovered",
        "mute": "Accepted",
        "update": "Update",
    }[action]
    start = record.started_at and record.started_at.astimezone(scope.zone)
    option = f" --on {start:%Y-%m-%dT%H:%M}" if start else ""
    return Alert(
        action,
        # The time keeps it apart from those of a store that was made anew.
        f"afaudit-{scope.org_id or 'org'}-{id}-{record.first_seen_at:%Y%m%d%H%M%S}"
        f"-{record.number}-{record.triggers}",
        id,
        record.severity,
        owners,
        headings.org(scope),
        f"{opening}: {record.title}",
        [*lines, f"Owner: {', '.join(owners) or 'none'}", f"Open it: afaudit show {id}{option}"],
        url and f"{url.rstrip('/')}/latest/index.html#{id}",
    )


def _description(occurrence: Occurrence, results: Results, scope: Scope) -> list[str]:
    impact = [
        occurrence.conversations and count(occurrence.conversations, "conversation"),
        ", ".join(occurrence.agents),
        problems.span(occurrence, scope.zone),
        occurrence.deadline and f"deadline {when(occurrence.deadline, scope.zone)}",
    ]
    return [
        f"Impact: {'; '.join(str(part) for part in impact if part)}.",
        occurrence.sightings[0].finding.evidence,
        f"Remedy: {remedy_for(occurrence, results)}",
    ]


def _recovery(
    record: Record,
    was: Record | None,
    occurrence: Occurrence | None,
    results: Results,
    scope: Scope,
) -> list[str]:
    """What it came to, and how things stand now."""
    lines = [occurrence.sightings[0].finding.evidence if occurrence else "It is no longer found."]
    indicator = indicator_of(record, results)
    if level := _level_today(record, results):
        lines.append(level)
    elif indicator and indicator.value is not None:
        reading = readings.read(indicator)
        target = f", against a target of {reading.target}" if reading.target else ""
        lines.append(
            f"{reading.label} for {reading.agent} is now {reading.value} over the window{target}."
        )
    if was and not occurrence and was.settings_hash != settings_hash(scope):
        if indicator and was.target is not None and _misses(indicator, was.target):
            lines.append(f"Only the target moved: it was {indicator.measure.unit(was.target)}.")
        else:
            lines.append("The settings have changed, which may be the only reason.")
    return lines


def _misses(indicator: Indicator, target: float) -> bool:
    return target != indicator.target and indicator.against(target).is_missed


def _level_today(record: Record, results: Results) -> str | None:
    """For a shift, its signal on the newest day that has a figure."""
    signal = record.shows_as or ""
    days = (
        results["behaviour"].rows("signals")
        if record.audit == "behaviour" and "behaviour" in results
        else []
    )
    known = [row for row in days if row["agent"] in record.agents and row.get(signal) is not None]
    if not known:
        return None
    day, value = known[-1]["day"], known[-1][signal]
    unit = {"traffic": lambda n: count(n, "session"), "latency": duration}.get(signal, percent)
    return f"On {day.day} {day:%b}, {signal} stands at {unit(value)}."
