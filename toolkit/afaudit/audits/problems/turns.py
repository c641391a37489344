"""Finds the turns that show one occurrence of a problem."""

from datetime import datetime, time, timedelta, tzinfo
from typing import Literal

from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.problem import NEAR, Occurrence, Problem
from afaudit.database import Database, query
from afaudit.errors import NotFound
from afaudit.stats.spans import Span

DAY = timedelta(days=1)


def choose(problem: Problem, moment: datetime | Literal["now"] | None, zone: tzinfo) -> Occurrence:
    """The occurrence of this day or moment, or with neither the most telling."""
    episodes = {own.started_at: own for own in problem.occurrences if own.started_at}
    if moment == "now":
        return problem.occurrences[-1]
    if moment is None or not episodes:
        return problem.telling
    is_day = moment.astimezone(zone).time() == time()
    # Late rows can move a start after an alert has quoted it.
    since, until = moment if is_day else moment - DAY, moment + DAY
    starts = [
        start
        for start, own in episodes.items()
        if start < until and (own.ended_at or until) > since
    ]
    if not starts:
        days = ", ".join(f"{start.astimezone(zone):%Y-%m-%dT%H:%M}" for start in episodes)
        raise NotFound(f"{problem.id} did not occur then. Give --on one of: {days}.")

    def distance(start: datetime) -> tuple[bool, timedelta]:
        is_wanted = (
            start >= moment
            if is_day
            else start - NEAR <= moment <= (episodes[start].ended_at or until)
        )
        return not is_wanted, abs(start - moment)

    return episodes[min(starts, key=distance)]


def mark_turns(database: Database, scope: Scope, problem: Problem, occurrence: Occurrence) -> Span:
    """Makes the table `problem_turns`, and returns the occurrence's span."""
    since, until = occurrence.started_at or scope.since, occurrence.ended_at or scope.until
    # An incident is counted up to its last failure, here as in its finding.
    lasts = [own.cause.last_at for own in occurrence.sightings if own.cause.started_at]
    if occurrence.started_at and lasts and all(lasts):
        until = max(filter(None, lasts))
    elif not occurrence.started_at:
        until = scope.until
    scope.apply(database)
    database.run(
        query("problems/turns"),
        since=since,
        until=until,
        agents=list(occurrence.agents),
        shows_as=occurrence.shows_as or "",
        culprits=occurrence.culprits,
        examples=[id for _, finding in problem.findings for id in finding.session_ids],
    )
    return since, until
