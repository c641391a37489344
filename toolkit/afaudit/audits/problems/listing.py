"""The problems of one run, with their states, worst first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from afaudit.audits.core import Cause, Finding
from afaudit.audits.core.causes import ERRORS, problem_id
from afaudit.audits.core.result import AuditResult
from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.grouping import Group, group
from afaudit.audits.problems.memory import Memory, Record
from afaudit.audits.problems.occurrences import Plan, occurrences, plan_of, plans
from afaudit.audits.problems.problem import Occurrence, Problem, Sighting, State
from afaudit.audits.problems.remedies import remedy_for
from afaudit.audits.reliability.success import UNKNOWN_AGENT

NEW_FOR = timedelta(days=1)
MOST_STRAYS = 0.05


def find_problems(
    results: Mapping[str, AuditResult],
    scope: Scope,
    memory: Memory,
    others: Sequence[tuple[str, Finding]] = (),
) -> list[Problem]:
    """Those that the findings show. `others` are the run's own, such as a failed sync."""
    findings = [
        *(
            (name, own)
            for name, result in results.items()
            if result.is_monitored
            for own in result.findings
        ),
        *others,
    ]
    known = plans(scope)
    sightings = [
        _with_its_test(Sighting(audit, finding, _still_over(finding.cause, memory)), known, scope)
        for audit, finding in findings
        if finding.cause
    ]
    groups = group(_doubting_strays(sightings, results), memory, scope.until)
    return [_problem(id, found, known, results, scope) for id, found in groups.items()]


def with_states(problems: Sequence[Problem], memory: Memory, scope: Scope) -> list[Problem]:
    """`memory` must be up to date. It adds the problems that the findings no longer show."""
    listed = [*problems, *_remembered({problem.id for problem in problems}, memory, scope)]
    return sorted((_with_state(own, memory, scope) for own in listed), key=lambda own: own.rank)


def _still_over(cause: Cause, memory: Memory) -> Cause:
    """Late rows can weaken the evidence of a recovery. Only a newer failure takes it back."""
    start, last = cause.started_at, cause.last_at
    if cause.ended_at or not start or not last:
        return cause
    ends = (
        own.ended_at
        for own in memory.of(problem_id(cause.key))
        if own.ended_at and own.ended_at >= last and own.overlaps(start, last)
    )
    return replace(cause, ended_at=min(ends, default=None))


def _doubting_strays(
    sightings: list[Sighting], results: Mapping[str, AuditResult]
) -> list[Sighting]:
    """A few conversations with no agent are only waiting for the rows that name it."""
    days = results["reliability"].rows("daily") if "reliability" in results else []
    strays = sum(row["judged"] for row in days if row["agent"] == UNKNOWN_AGENT)
    if strays >= MOST_STRAYS * sum(row["judged"] for row in days):
        return sightings
    return [
        own._replace(cause=replace(own.cause, is_tentative=True))
        if own.finding.agent == UNKNOWN_AGENT
        else own
        for own in sightings
    ]


def _with_its_test(sighting: Sighting, known: Sequence[Plan], scope: Scope) -> Sighting:
    """An incident that a test brought about explains what the test found."""
    plan, cause = plan_of(sighting, known, scope.until), sighting.cause
    if not plan or not plan.test or cause.shows_as != ERRORS:
        return sighting
    return sighting._replace(cause=replace(cause, explains=(*cause.explains, f"test {plan.test}")))


def _problem(
    id: str, found: Group, known: Sequence[Plan], results: Mapping[str, AuditResult], scope: Scope
) -> Problem:
    times = occurrences(found, known, scope)
    main = _main(times)
    sightings = (*found.own, *found.absorbed, *found.symptoms)
    findings = [(own.audit, own.finding) for own in sightings]
    # Each audit that reads stale data says so, in the same words.
    findings = list({finding: (audit, finding) for audit, finding in reversed(findings)}.values())
    return Problem(id, times, main, findings[::-1], remedy_for(main, results))


def _main(times: Sequence[Occurrence]) -> Occurrence:
    """An episode names a problem better than what stands beside it, unless only that is sure."""
    return max(
        reversed(times),
        key=lambda own: (
            not own.planned,
            own.is_lasting,
            not own.is_tentative,
            bool(own.started_at),
        ),
    )


def _remembered(ids: set[str], memory: Memory, scope: Scope) -> Iterator[Problem]:
    def is_listed(record: Record) -> bool:
        is_recent = record.ended_at is None or record.ended_at >= scope.since
        return (
            is_recent and not record.is_tentative and scope.options.agent in (None, *record.agents)
        )

    absent = dict.fromkeys(own.problem_id for own in memory.records if own.problem_id not in ids)
    for id in absent if scope.is_current else ():
        times = [
            Occurrence(
                (),
                own.title,
                own.severity,
                own.owner,
                own.agents,
                own.conversations,
                own.started_at,
                own.ended_at,
            )
            for own in memory.of(id)
            if is_listed(own)
        ]
        if times:
            main = _main(times)
            remedy = (
                "The newest data cannot show whether it lasts."
                if main.is_lasting
                else "Nothing, as it is no longer found."
            )
            yield Problem(id, times, main, (), remedy)


def _with_state(problem: Problem, memory: Memory, scope: Scope) -> Problem:
    notes = memory.notes.get(problem.id, ())
    accepted = next((note for note in reversed(notes) if note.accepted_until), None)
    if accepted and accepted.accepted_until and accepted.accepted_until > scope.now:
        has_doubled = accepted.accepted_size and problem.size >= 2 * accepted.accepted_size
        if not has_doubled:
            until = accepted.accepted_until
            return replace(problem, state="accepted", notes=notes, accepted_until=until)
    return replace(problem, state=_state(problem, memory.of(problem.id), scope), notes=notes)


def _state(problem: Problem, records: Sequence[Record], scope: Scope) -> State:
    lasting = [own for own in problem.occurrences if own.is_lasting]
    if not lasting:
        return "fixed"
    seen = [record.first_seen_at for record in records if any(map(record.is_of, lasting))]
    since = min([*seen, *filter(None, (own.started_at for own in lasting))], default=scope.until)
    # One with no start of its own may have been there all along, so only memory shows a return.
    earlier = [own.ended_at for own in problem.occurrences if not own.planned]
    planned = [own for own in problem.occurrences if own.planned]
    ends = [
        *(earlier if all(own.started_at for own in lasting) else ()),
        *(
            record.ended_at
            for record in records
            if (record.started_at is None or problem.main.started_at)
            and not any(map(record.is_of, planned))
        ),
    ]
    if any(end and end <= since for end in ends):
        return "returned"
    return "new" if scope.until - since < NEW_FOR else "continuing"
