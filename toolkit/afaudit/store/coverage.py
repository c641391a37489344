"""Which spans of time each source has been read for, and how its last sync went."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from afaudit.database import Database, query, quote
from afaudit.stats.spans import Span, union, without
from afaudit.tables import Table

# `running` is written first, so a sync that is killed leaves it behind and reads as unfinished.
type Status = Literal["ok", "failed", "unavailable", "running"]
# A span is settled once it has been read so long afterwards that no more rows are expected.
type Kind = Literal["wanted", "read", "settled", "imported"]

# An export's first and last rows fall a little inside the span that it was made for.
SHORTEST_HOLE = timedelta(hours=1)


@dataclass(frozen=True)
class SyncState:
    """Of a source that a sync has tried to read and did not find switched off."""

    status: Status
    last_good_at: datetime | None
    # Imported rows are newer than any good sync, so the age of the sync no longer matters.
    is_imported_since: bool
    spans: list[Span]

    def is_stale(self, now: datetime, after: timedelta) -> bool:
        if self.is_imported_since:
            return False
        return self.last_good_at is None or now - self.last_good_at > after

    def holes(self, window: Span, now: datetime, stale_after: timedelta) -> list[Span]:
        """The time since the last sync is no hole while that sync was good and is recent."""
        spans = self.spans
        if self.status == "ok" and self.last_good_at and not self.is_stale(now, stale_after):
            spans = [*spans, (self.last_good_at, now)]
        gaps = without((window[0], min(window[1], now)), spans)
        return [(start, end) for start, end in gaps if end - start >= SHORTEST_HOLE or not spans]


def sync_states(database: Database) -> dict[str, SyncState]:
    return {
        row["source"]: SyncState(
            row["status"],
            row["last_good_at"],
            row["is_imported_since"],
            union(spans(database, row["source"], "read", "imported")),
        )
        for row in database.rows(query("coverage/states"))
    }


class Origin(NamedTuple):
    name: str
    fields: list[str]


def origins(database: Database) -> dict[str, Origin]:
    return {
        source: Origin(*rest)
        for source, *rest in database.tuples("select source, name, fields from source_origins")
    }


def record_origin(database: Database, source: str, origin: Origin) -> None:
    if origins(database).get(source) != origin:
        with database.transaction():
            database.run(query("coverage/record_origin"), source=source, **origin._asdict())


def spans(database: Database, source: str, *kinds: Kind) -> list[Span]:
    rows = database.rows(query("coverage/spans"), source=source, kinds=list(kinds))
    return [(row["started_at"], row["ended_at"]) for row in rows]


def replace_spans(database: Database, source: str, kind: Kind, new: Iterable[Span]) -> None:
    merged = union(new)
    starts, ends = [start for start, _ in merged], [end for _, end in merged]
    database.run(
        query("coverage/replace_spans"), source=source, kind=kind, starts=starts, ends=ends
    )


def add_span(database: Database, source: str, kind: Kind, span: Span) -> None:
    replace_spans(database, source, kind, [*spans(database, source, kind), span])


def withdraw(database: Database, table: Table, *kinds: Kind) -> None:
    """The time around the rows in `leaving` no longer counts as read, so it cannot earn a pass."""
    vacated = database.tuples(
        query("coverage/vacated", table=quote(table.stored_as), time=quote(table.time_column))
    )
    for kind in kinds:
        left: list[Span] = []
        for start, end in spans(database, table.name, kind):
            gaps = [
                (earlier or start, later or end)
                for earlier, later, first, last in vacated
                if first <= end and start <= last
            ]
            left += without((start, end), gaps)
            if gaps and kind == "read":
                database.run("delete from source_files where source = $source", source=table.name)
        replace_spans(database, table.name, kind, left)


def record_run(
    database: Database,
    sources: Iterable[str],
    ran_at: datetime,
    status: Status,
    rows_read: int = 0,
    detail: str = "",
) -> None:
    database.run(
        query("coverage/record_run"),
        sources=list(sources),
        ran_at=ran_at,
        status=status,
        rows_read=rows_read,
        detail=detail,
    )


def record_import(database: Database, tables: Iterable[Table]) -> None:
    """Note the time that the last load's new rows span, in each of these tables."""
    with database.transaction():
        for table in tables:
            extent = query(
                "coverage/last_load", table=quote(table.stored_as), time=quote(table.time_column)
            )
            found = database.row(extent)
            if found["started_at"]:
                add_span(database, table.name, "imported", (found["started_at"], found["ended_at"]))
