"""Decides which findings belong to which problem."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from afaudit.audits.core import Cause
from afaudit.audits.core.causes import DURING, ERRORS, burn_key, problem_id
from afaudit.audits.problems.memory import Memory, Record
from afaudit.audits.problems.problem import NEAR, Sighting


class Group:
    """The findings of one problem."""

    def __init__(self) -> None:
        # Those with its key, those with a key of their own that it explains, and mere symptoms.
        self.own: list[Sighting] = []
        self.absorbed: list[Sighting] = []
        self.symptoms: list[Sighting] = []


def group(sightings: Sequence[Sighting], memory: Memory, until: datetime) -> dict[str, Group]:
    """By problem id."""
    causes = [sighting.cause for sighting in sightings]
    # A record that its own cause still shows is not free for another cause to take.
    free = [
        record
        for record in memory.records
        if not any(
            problem_id(own.key) == record.problem_id and _is_it(record, own) for own in causes
        )
    ]
    ids = [_id_of(sighting, memory, free) for sighting in sightings]
    explainers = defaultdict(list)
    # Where several could explain a finding, the one that lasts comes first, then the largest.
    for place in sorted(
        range(len(sightings)),
        key=lambda own: (
            sightings[own].cause.ended_at is not None,
            -(sightings[own].cause.conversations or 0),
        ),
    ):
        for tag in sightings[place].cause.explains:
            explainers[tag].append(place)

    def explainer(place: int) -> tuple[int, str] | None:
        cause = sightings[place].cause
        # What was announced as a problem of its own stays one, so that no id changes.
        if any(
            record.announced == "open" and _is_it(record, cause)
            for record in memory.of(ids[place] or "")
        ):
            return None
        for tag in cause.symptom_of:
            for other in explainers[tag]:
                is_timely = not tag.startswith(DURING) or _coincides(
                    cause, sightings[other].cause, until
                )
                if other != place and is_timely:
                    return other, tag
        return None

    parents = [explainer(place) for place in range(len(sightings))]

    def chain(place: int) -> Iterator[int]:
        seen = set()
        while place not in seen:
            yield place
            seen.add(place)
            place = found[0] if (found := parents[place]) else place

    groups: dict[str, Group] = defaultdict(Group)
    for place, sighting in enumerate(sightings):
        *_, root = chain(place)
        if (id := ids[root]) is None:
            continue
        parent, cause = parents[place], sighting.cause
        is_within = parent and parent[1].startswith(DURING) and not cause.started_at
        if not cause.key or is_within:
            groups[id].symptoms.append(sighting)
        else:
            (groups[id].own if ids[place] == id else groups[id].absorbed).append(sighting)
    return {id: found for id, found in groups.items() if found.own}


def _is_it(record: Record, cause: Cause) -> bool:
    if cause.started_at:
        return record.overlaps(cause.started_at, cause.ended_at)
    return record.started_at is None


def _id_of(sighting: Sighting, memory: Memory, free: Sequence[Record]) -> str | None:
    """An incident keeps the id that it first had, though later rows show more of its cause."""
    cause, agent = sighting.cause, sighting.finding.agent
    if not cause.key:
        return None
    id = problem_id(cause.key)
    if (
        cause.shows_as != ERRORS
        or not cause.started_at
        or f"{DURING}trouble {agent}" not in cause.explains
    ):
        return id
    # A burn alert can come first, and knows its start only roughly.
    burn = problem_id(burn_key(agent))
    known = [
        record.problem_id
        for record in (*memory.of(id), *free)
        if record.shows_as == ERRORS
        and agent in record.agents
        and record.started_at
        and (abs(record.started_at - cause.started_at) <= NEAR or record.problem_id == burn)
        and record.overlaps(cause.started_at, cause.ended_at)
    ]
    return id if id in known or not known else known[0]


def _coincides(symptom: Cause, cause: Cause, until: datetime) -> bool:
    """Whether half of the symptom's span, or else its last event, lies in the cause's span."""
    if not cause.started_at:
        return False
    start, end = cause.started_at - NEAR, (cause.ended_at or until) + NEAR
    if not symptom.started_at:
        return symptom.last_at is not None and start <= symptom.last_at <= end
    last = symptom.ended_at or until
    return min(end, last) - max(start, symptom.started_at) >= (last - symptom.started_at) / 2
