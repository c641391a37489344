"""What the store remembers of problems: their occurrences, and people's notes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from afaudit.audits.core.result import Severity
from afaudit.audits.problems.problem import NEAR, Note, Occurrence
from afaudit.database import Database, query
from afaudit.project import hides_text
from afaudit.serialise import to_json


@dataclass
class Record:
    """A row of the table `occurrences`."""

    problem_id: str
    number: int
    audit: str
    title: str
    severity: Severity
    owner: str | None
    agents: Sequence[str]
    shows_as: str | None
    conversations: int | None
    started_at: datetime | None
    ended_at: datetime | None
    first_seen_at: datetime
    last_seen_at: datetime
    indicator: Sequence[str | None] | None
    target: float | None
    settings_hash: str
    announced: str | None = None
    triggers: int = 0
    # It has never been more than tentative.
    is_tentative: bool = False

    def overlaps(self, start: datetime, end: datetime | None) -> bool:
        """Late rows can move an episode's edges, so it is known again by overlap."""
        return (
            self.started_at is not None
            and start <= (self.ended_at or self.last_seen_at) + NEAR
            and (end is None or self.started_at <= end + NEAR)
        )

    def is_of(self, occurrence: Occurrence) -> bool:
        if occurrence.started_at:
            return self.overlaps(occurrence.started_at, occurrence.ended_at)
        is_open = self.ended_at is None
        return self.started_at is None and (is_open or not occurrence.is_lasting)


@dataclass(frozen=True)
class Memory:
    records: Sequence[Record] = ()
    # By problem, oldest first.
    notes: Mapping[str, Sequence[Note]] = frozendict()

    def of(self, problem_id: str) -> list[Record]:
        return [record for record in self.records if record.problem_id == problem_id]


def recall(database: Database) -> Memory:
    records = database.rows("select * exclude (key) from occurrences order by problem_id, number")
    notes = defaultdict(list)
    for row in database.rows("select * exclude (key) from problem_notes order by noted_at, rowid"):
        if row["text"] and hides_text():
            row["text"] = "(left out of the report)"
        notes[row.pop("problem_id")].append(Note(**row))
    return Memory([Record(**row) for row in records], dict(notes))


def remember(database: Database, records: Iterable[Record]) -> None:
    database.run(query("problems/remember"), records=to_json(list(map(vars, records))))
