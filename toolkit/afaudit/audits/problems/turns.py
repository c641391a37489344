"""Finds the turns that show one occurrence of a problem."""

from datetime import datetime
from typing import Literal

from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.problem import Occurrence, Problem
from afaudit.database import Database, query
from afaudit.stats.spans import Span


def choose(problem: Problem, moment: datetime | Literal["now"] | None) -> Occurrence:
    """The occurrence that began nearest to this moment, or with none the most telling."""
    if moment is None:
        return problem.telling
    if moment == "now":
        return problem.occurrences[-1]
    distances = [
        (abs(own.started_at - moment), place)
        for place, own in enumerate(problem.occurrences)
        if own.started_at
    ]
    return problem.occurrences[min(distances)[1]] if distances else problem.telling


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
        examples=[id for _, finding in problem.findings for id in finding.session_ids],
    )
    return since, until
