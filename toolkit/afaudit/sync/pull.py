"""Pulls one source. Downloads hold no lock, and each chunk is a short transaction.

Rows are committed before the checkpoint that covers them, and loading a row twice changes
nothing, so a run can be killed at any point.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.settings import Settings
from afaudit.sources.batch import make_batch
from afaudit.sources.org.core import EventLogReader, ObjectReader
from afaudit.sources.org.reader import DAWN, Reader
from afaudit.stats.spans import Span, without
from afaudit.store import coverage
from afaudit.store.load import load
from afaudit.sync import windows
from afaudit.tables import Table

# The share of a source's time that has been read, and its rows so far.
Progress = Callable[[float, int], None]


@dataclass(frozen=True)
class Plan:
    spans: list[Span]
    settled: list[Span]
    unfinished_ids: list[str]
    known_files: list[str]


def make_plan(
    database: Database, table: Table, settings: Settings, since: datetime | None, now: datetime
) -> Plan:
    """The trailing re-read reaches back from the newest row, in case ingestion has stalled."""
    name = quote(table.stored_as)
    newest = database.row(query("coverage/newest", table=name, time=quote(table.time_column)))[
        "newest_at"
    ]
    trailing = timedelta(hours=settings.sync.trailing_hours)
    unsettled = (min(newest, now).replace(microsecond=0) - trailing if newest else DAWN, now)
    settled = [
        part
        for span in coverage.spans(database, table.name, "settled")
        for part in without(span, [unsettled])
    ]
    unfinished = []
    if table.final_statuses:
        unfinished = database.rows(
            query("coverage/unfinished", table=name), final=list(table.final_statuses)
        )
    files = database.rows(query("coverage/files"), source=table.name)
    return Plan(
        spans=windows.to_read(coverage.spans(database, table.name, "read"), settled, since, now),
        settled=settled,
        unfinished_ids=[row["id"] for row in unfinished],
        known_files=[row["file"] for row in files],
    )


@dataclass
class Pull:
    reader: Reader
    writing: Callable[[], AbstractContextManager[Database]]
    scratch: Path
    now: datetime
    trailing: timedelta
    progress: Progress
    rows_read: int = 0
    rows_added: int = 0
    _done: float = 0

    def run(self, plan: Plan) -> None:
        reader = self.reader
        if isinstance(reader, EventLogReader):
            reader.known_files = set(plan.known_files)
        spans = plan.spans if reader.cursor else [(DAWN, self.now)]
        for span in spans:
            oldest = self._oldest(span)
            for done in windows.walk(span, oldest, self._read):
                self._checkpoint(done)
                self._done = (done[1] - oldest) / max(self.now - oldest, windows.SHORTEST)
        if isinstance(reader, ObjectReader) and reader.misses_changes:
            self._commit(reader.read_again(plan.unfinished_ids, self.scratch))

    def _oldest(self, span: Span) -> datetime:
        """Where the rows begin. Asking costs a query, so only a first sync does."""
        if span[0] > DAWN:
            return span[0]
        return (self.reader.cursor and self.reader.oldest()) or self.now

    def _read(self, span: Span) -> int:
        return self._commit(self.reader.read(windows.window(span, self.now), self.scratch))

    def _commit(self, files: Iterator[Path]) -> int:
        before = self.rows_read
        for path in files:
            with self.writing() as database:
                batch = make_batch(database, self.reader.table, path, self.reader.name, "UTC")
                (loaded,) = load(database, [batch])
            self.rows_read += loaded.rows_read
            self.rows_added += loaded.rows_added
            self.progress(self._done, self.rows_read)
        return self.rows_read - before

    def _checkpoint(self, span: Span) -> None:
        source, (start, end) = self.reader.table.name, span
        kept_from = self.now - self.reader.retention if self.reader.retention else start
        with self.writing() as database, database.transaction():
            coverage.add_span(database, source, "read", (max(start, kept_from), end))
            coverage.add_span(
                database, source, "settled", (start, min(end, self.now - self.trailing))
            )
            if isinstance(self.reader, EventLogReader):
                files, self.reader.new_files = self.reader.new_files, []
                database.run(query("coverage/record_files"), source=source, files=files)
