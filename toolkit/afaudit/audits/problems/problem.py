"""A problem, and the times that it occurred."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from afaudit.audits.core import Cause, Finding
from afaudit.audits.core.causes import ERRORS
from afaudit.audits.core.result import Severity

type State = Literal["new", "continuing", "fixed", "returned", "accepted"]

# Two episodes of one problem that come this near are one occurrence.
NEAR = timedelta(hours=1)


class Sighting(NamedTuple):
    """A finding that has a cause."""

    audit: str
    finding: Finding
    cause: Cause


@dataclass(frozen=True)
class Occurrence:
    """An episode has a start. The rest of a problem's findings make one that has none."""

    # The first describes it.
    sightings: Sequence[Sighting]
    title: str
    severity: Severity
    owner: str | None
    agents: Sequence[str]
    conversations: int | None
    started_at: datetime | None
    ended_at: datetime | None
    deadline: datetime | None = None
    # The declared window or the test that it lies in.
    planned: str | None = None
    is_tentative: bool = False
    # It is made only of findings that the problem explains.
    is_consequence: bool = False
    # Of all that it has spread to, beside its first `owner`.
    owners: Sequence[str] = ()

    @property
    def is_lasting(self) -> bool:
        return self.ended_at is None

    @property
    def culprits(self) -> list[str]:
        """Empty if it takes in every turn that failed meanwhile."""
        named = [own.cause.culprit for own in self.sightings if own.cause.shows_as == ERRORS]
        return [] if None in named else list(filter(None, named))

    @property
    def shows_as(self) -> str | None:
        return self.sightings[0].cause.shows_as if self.sightings else None


@dataclass(frozen=True)
class Note:
    noted_at: datetime
    # None once it is purged.
    text: str | None
    accepted_until: datetime | None
    accepted_size: int | None


@dataclass(frozen=True, repr=False)
class Problem:
    id: str
    # In time order. `main` is the one that lasts, or else the latest that was not planned.
    occurrences: Sequence[Occurrence]
    main: Occurrence
    # With their audits. These include its symptoms.
    findings: Sequence[tuple[str, Finding]]
    remedy: str
    state: State = "new"
    notes: Sequence[Note] = ()
    accepted_until: datetime | None = None

    @property
    def telling(self) -> Occurrence:
        """The occurrence that says best what the problem is."""
        own = (time for time in reversed(self.occurrences) if not time.is_consequence)
        return next(own, self.main) if self.main.is_consequence else self.main

    @property
    def title(self) -> str:
        return self.telling.title

    @property
    def owner(self) -> str | None:
        return self.main.owner

    @property
    def severity(self) -> Severity:
        return self.main.severity

    @property
    def agents(self) -> list[str]:
        return sorted({agent for own in self.occurrences for agent in own.agents})

    @property
    def conversations(self) -> int | None:
        counts = [own.conversations for own in self.occurrences if own.conversations is not None]
        return sum(counts) if counts else None

    @property
    def deadline(self) -> datetime | None:
        return min(filter(None, (own.deadline for own in self.occurrences)), default=None)

    @property
    def size(self) -> int:
        """How much of it there is, in conversations or else in its own events."""
        events = (own.cause.events or 0 for time in self.occurrences for own in time.sightings)
        return self.conversations or sum(events)

    @property
    def rank(self) -> tuple[object, ...]:
        """The lowest is the worst."""
        return (
            bool(self.main.planned),
            self.state == "accepted",
            self.deadline.timestamp() if self.deadline else float("inf"),
            not self.main.is_lasting,
            self.main.is_tentative,
            self.severity != "high",
            -(self.conversations or 0),
            self.id,
        )

    def __repr__(self) -> str:
        return f"{self.id} [{self.state}] {self.title}"
