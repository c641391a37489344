"""A problem's findings, as the times that it occurred."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from afaudit.audits.core import Cause
from afaudit.audits.core.causes import ROLL_BACK, has_stopped
from afaudit.audits.core.result import SEVERITIES
from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.grouping import Group
from afaudit.audits.problems.problem import NEAR, Occurrence, Sighting
from afaudit.audits.resilience.settings import Resilience

# A planned fault may overrun its window by this much.
OVERRUN = timedelta(minutes=30)


class Plan(NamedTuple):
    """A declared window or a configured test."""

    words: str
    test: str | None
    agent: str | None
    since: datetime
    until: datetime


def plans(scope: Scope) -> list[Plan]:
    settings = scope.settings
    declared = (
        Plan(
            f"the declared window: {own.reason}",
            None,
            own.agent,
            *settings.span("declared", own.since, own.until),
        )
        for own in settings.declared
    )
    tests = (
        Plan(
            f"the test {name}",
            name,
            None,
            *settings.span(f"resilience.tests.{name}", own.since, own.until),
        )
        for name, own in settings.section("resilience", Resilience).tests.items()
    )
    return [*declared, *tests]


def plan_of(sighting: Sighting, known: Sequence[Plan], until: datetime) -> Plan | None:
    cause = sighting.cause
    # An incident ends at the next success, which may come long after its last failure.
    start, last_at = cause.started_at, cause.last_at or cause.ended_at or until
    for plan in known:
        is_inside = start and plan.since <= start < plan.until and last_at <= plan.until + OVERRUN
        if is_inside and plan.agent in (None, sighting.finding.agent):
            return plan
    return None


def occurrences(group: Group, known: Sequence[Plan], scope: Scope) -> list[Occurrence]:
    """In time order, with the one that has no start last."""
    sightings = [*group.own, *group.absorbed]
    found = [
        _occurrence(episode, group, known, scope)
        for episode in _episodes([own for own in sightings if own.cause.started_at], scope.until)
    ]
    standing = [
        own._replace(cause=replace(own.cause, ended_at=_ended_at(own.cause, scope)))
        for own in sightings
        if not own.cause.started_at
    ]
    # What is over, beside an episode, is only its aftermath.
    if standing and (not found or any(own.cause.ended_at is None for own in standing)):
        found.append(_occurrence(standing, group, known, scope))
    return found


def _episodes(sightings: list[Sighting], until: datetime) -> Iterator[list[Sighting]]:
    episode: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda own: own.cause.started_at or until):
        reach = max((own.cause.ended_at or until for own in episode), default=until)
        if (sighting.cause.started_at or until) > reach + NEAR:
            yield episode
            episode = []
        episode.append(sighting)
    yield from [episode] if episode else []


def _ended_at(cause: Cause, scope: Scope) -> datetime | None:
    if cause.ended_at or not cause.last_at:
        return cause.ended_at
    usual_gap = (scope.until - scope.since) / (cause.events or 1)
    return cause.last_at if has_stopped(scope.until - cause.last_at, usual_gap) else None


def _occurrence(
    sightings: list[Sighting], group: Group, known: Sequence[Plan], scope: Scope
) -> Occurrence:
    own_findings = [own.finding for own in group.own]
    sightings = sorted(
        sightings,
        key=lambda own: (
            own.cause.is_tentative,
            own.cause.ended_at is not None,
            # The advice to roll back comes before all else.
            not (own.cause.title or "").startswith(ROLL_BACK),
            own.finding not in own_findings,
            SEVERITIES.index(own.finding.severity),
            -(own.cause.conversations or own.cause.events or 0),
        ),
    )
    # An unsure finding neither begins nor ends what a sure one shows.
    sure = [own for own in sightings if not own.cause.is_tentative] or sightings
    lead, causes = sightings[0], [own.cause for own in sightings]
    ends = [cause.ended_at for cause in causes]
    planned = [plan_of(own, known, scope.until) for own in sure]
    deadlines = (
        cause.deadline for cause in causes if cause.deadline and cause.deadline > scope.now
    )
    owners = [
        scope.settings.owner(own.finding.agent, own.cause.topic, own.cause.action)
        for own in sure
        if own is lead or own.finding in own_findings
    ]
    return Occurrence(
        sightings,
        lead.cause.title or lead.finding.title,
        min((own.finding.severity for own in sure), key=SEVERITIES.index),
        owners[0],
        sorted({own.finding.agent for own in sure if own.finding.agent}),
        _conversations([own for own in sure if own.finding in own_findings]),
        min(filter(None, (own.cause.started_at for own in sure)), default=None),
        None if None in ends else max(filter(None, ends)),
        min(deadlines, default=None),
        planned[0].words if planned[0] and all(planned) else None,
        lead.cause.is_tentative,
        not any(own.finding in own_findings for own in sightings),
        list(dict.fromkeys(filter(None, owners))),
    )


def _conversations(sightings: list[Sighting]) -> int | None:
    """Two audits can count the same conversations, so only agents and episodes are added up."""
    counts: dict[str | None, Counter[str]] = defaultdict(Counter)
    for audit, finding, cause in sightings:
        if cause.conversations is not None:
            counts[finding.agent][audit] += cause.conversations
    return sum(max(own.values()) for own in counts.values()) if counts else None
