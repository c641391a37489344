"""Brings what is remembered of problems up to date with one run's findings."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from hashlib import sha256
from itertools import count

from afaudit.audits.core import Finding
from afaudit.audits.core.result import AuditResult, Indicator
from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.listing import find_problems, with_states
from afaudit.audits.problems.memory import Memory, Record
from afaudit.audits.problems.problem import Occurrence, Problem

# One that is no longer found, while its indicator is unsettled, stays open for this long.
BENEFIT_OF_DOUBT = timedelta(days=7)


@dataclass(frozen=True)
class Ledger:
    problems: Sequence[Problem]
    # Each record, with the occurrence that the findings show of it, if they do.
    entries: Sequence[tuple[Record, Occurrence | None]]

    @property
    def records(self) -> list[Record]:
        return [record for record, _ in self.entries]


def update(
    memory: Memory,
    results: Mapping[str, AuditResult],
    scope: Scope,
    others: Sequence[tuple[str, Finding]] = (),
    checked: Collection[str] = (),
) -> Ledger:
    """`others` are findings of the run itself, and `checked` its steps that looked for them."""
    problems = find_problems(results, scope, memory, others)
    entries: list[tuple[Record, Occurrence | None]] = [
        entry for own in problems for entry in _entries(own, memory, results, scope)
    ]
    seen = {(record.problem_id, record.number) for record, _ in entries}
    for record in memory.records:
        # What was only ever tentative, and is gone, was most likely never there.
        is_forgotten = record.is_tentative and _is_whole(scope)
        if (record.problem_id, record.number) not in seen and not is_forgotten:
            has_ended = not record.ended_at and _has_ended(record, results, scope, checked)
            entries.append(
                (replace(record, ended_at=scope.until) if has_ended else replace(record), None)
            )
    updated = replace(memory, records=[record for record, _ in entries])
    return Ledger(with_states(problems, updated, scope), entries)


def indicator_of(record: Record, results: Mapping[str, AuditResult]) -> Indicator | None:
    indicators = results[record.audit].indicators if record.audit in results else ()
    wanted = tuple(record.indicator or ())
    return next((own for own in indicators if (own.name, own.agent, own.topic) == wanted), None)


def settings_hash(scope: Scope) -> str:
    judging = scope.settings.model_dump_json(exclude={"owners", "alerts", "webhook", "org_name"})
    return sha256(judging.encode()).hexdigest()[:16]


def _entries(
    problem: Problem, memory: Memory, results: Mapping[str, AuditResult], scope: Scope
) -> Iterator[tuple[Record, Occurrence]]:
    known = memory.of(problem.id)
    free = sorted(known, key=lambda record: (record.ended_at is not None, -record.number))
    numbers = count(max((record.number for record in known), default=0) + 1)
    # If late rows split an episode, the part that lasts keeps its record.
    for occurrence in sorted(problem.occurrences, key=lambda own: not own.is_lasting):
        lead = occurrence.sightings[0]
        earlier = next((record for record in free if record.is_of(occurrence)), None)
        record = Record(
            problem.id,
            earlier.number if earlier else next(numbers),
            lead.audit,
            occurrence.title,
            occurrence.severity,
            occurrence.owner,
            occurrence.agents,
            lead.cause.shows_as,
            occurrence.conversations,
            occurrence.started_at,
            occurrence.ended_at,
            earlier.first_seen_at if earlier else scope.until,
            scope.until,
            lead.cause.indicator,
            None,
            settings_hash(scope),
        )
        if indicator := indicator_of(record, results):
            record.target = indicator.target
        record.is_tentative = occurrence.is_tentative and (not earlier or earlier.is_tentative)
        if earlier:
            free.remove(earlier)
            record.announced, record.triggers = earlier.announced, earlier.triggers
        elif any(other.is_of(occurrence) for other in known):
            record.announced = "closed"
        yield record, occurrence


def _is_whole(scope: Scope) -> bool:
    """Whether it looks at all that is remembered: every agent, in the default window."""
    return scope.is_current and not scope.options.since and not scope.options.agent


def _has_ended(
    record: Record, results: Mapping[str, AuditResult], scope: Scope, checked: Collection[str]
) -> bool:
    """Whether not being found means that it is over. Having no data is no recovery."""
    result = results.get(record.audit)
    if not _is_whole(scope):
        return False
    if result is None or not result.is_monitored:
        return record.audit in checked
    indicator = indicator_of(record, results)
    verdict = indicator.verdict if indicator and indicator.verdict else result.verdict
    if verdict == "no_data" or (indicator and verdict == "inconclusive"):
        return scope.until - record.last_seen_at > BENEFIT_OF_DOUBT
    return True
