"""Pulls one source. Downloads hold no lock, and each chunk is a short transaction.

Rows are committed before the checkpoint that covers them, and loading a row twice changes
nothing, so a run can be killed at any point.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.errors import QueryTimeout
from afaudit.settings import Settings
from afaudit.sources.batch import make_batch
from afaudit.sources.org.core import ObjectReader
from afaudit.sources.org.reader import MIN_TIME, Reader
from afaudit.stats.spans import Span, without
from afaudit.store import coverage
from afaudit.store.load import load
from afaudit.sync import windows

# Where windows start when the org cannot say in time. The first one still takes all before it.
LIKELY_HISTORY = timedelta(days=400)


@dataclass(frozen=True)
class Request:
    settings: Settings
    since: datetime | None
    now: datetime

    @property
    def trailing(self) -> timedelta:
        return timedelta(hours=self.settings.sync.trailing_hours)


@dataclass(frozen=True)
class Plan:
    spans: list[Span]
    settled: list[Span] = field(default_factory=list)
    unfinished_ids: list[str] = field(default_factory=list)


def make_plan(database: Database | None, reader: Reader, request: Request) -> Plan:
    """Plan to read from `since`, or else every unsettled span since the first sync."""
    table, now = reader.table, request.now
    if reader.cursor is None or database is None:
        return Plan([((reader.cursor and request.since) or MIN_TIME, now)])
    name = quote(table.stored_as)
    sql = f"select max({quote(table.time_column)}) as newest_at from {name}"
    newest = database.row(sql)["newest_at"]
    # The trailing re-read reaches back from the newest row, in case ingestion has stalled.
    unsettled_from = (
        min(newest, now).replace(microsecond=0) - request.trailing if newest else MIN_TIME
    )
    origin = coverage.origins(database).get(table.name)
    if origin and (origin.name != reader.origin or not set(reader.fields) <= set(origin.fields)):
        unsettled_from = MIN_TIME
    settled = [
        part
        for span in coverage.spans(database, table.name, "settled")
        for part in without(span, [(unsettled_from, now)])
    ]
    wanted = coverage.spans(database, table.name, "wanted")
    unfinished = []
    if isinstance(reader, ObjectReader) and reader.misses_changes:
        final = list(table.final_statuses)
        unfinished = database.tuples(query("coverage/unfinished", table=name), final=final)
    start = min(wanted)[0] if wanted else MIN_TIME
    spans = [(request.since, now)] if request.since else without((start, now), settled)
    return Plan(spans, settled, [id for (id,) in unfinished])


@dataclass
class Pull:
    reader: Reader
    request: Request
    writing: Callable[[], AbstractContextManager[Database]]
    scratch: Path
    # Takes the share of the source's time that has been read, and its rows so far.
    progress: Callable[[float, int], None]
    rows_read: int = 0
    rows_added: int = 0
    _done: float = 0

    def run(self) -> None:
        reader, now = self.reader, self.request.now
        with self.writing() as database, database.transaction():
            plan = make_plan(database, reader, self.request)
            # Kept now, so that a run that is killed leaves the same work for the next one.
            coverage.replace_spans(database, reader.table.name, "settled", plan.settled)
            known = database.tuples(
                "select file from source_files where source = $source", source=reader.table.name
            )
        reader.known_files = {file for (file,) in known}
        for span in plan.spans:
            oldest = self._oldest(span)
            for done in windows.walk(span, oldest, self._read):
                self._checkpoint(done)
                self._done = (done[1] - oldest) / max(now - oldest, windows.SHORTEST)
        if isinstance(reader, ObjectReader):
            self._commit(reader.read_again(plan.unfinished_ids, self.scratch))

    def _oldest(self, span: Span) -> datetime:
        """Find where the rows begin. That costs a query, so only a first sync asks."""
        if span[0] > MIN_TIME:
            return span[0]
        with suppress(QueryTimeout):
            return (self.reader.cursor and self.reader.oldest()) or self.request.now
        return self.request.now - LIKELY_HISTORY

    def _read(self, span: Span) -> int:
        return self._commit(self.reader.read(windows.window(span, self.request.now), self.scratch))

    def _commit(self, files: Iterator[Path]) -> int:
        before = self.rows_read
        for path in files:
            with self.writing() as database:
                # A chunk needs little, and more would only cache the growing store.
                database.run("set memory_limit = '256MB'")
                self._record_origin(database)
                batch = make_batch(database, self.reader.table, path, self.reader.name, "UTC")
                (loaded,) = load(database, [batch])
            self.rows_read += loaded.rows_read
            self.rows_added += loaded.rows_added
            self.progress(self._done, self.rows_read)
        return self.rows_read - before

    def _checkpoint(self, span: Span) -> None:
        source, (start, end), now = self.reader.table.name, span, self.request.now
        kept_from = start if self.reader.retention is None else now - self.reader.retention
        with self.writing() as database:
            self._record_origin(database)
            with database.transaction():
                coverage.add_span(database, source, "read", (max(start, kept_from), end))
                settled_until = min(end, now - self.request.trailing)
                coverage.add_span(database, source, "settled", (start, settled_until))
                if self.reader.new_files:
                    files, self.reader.new_files = self.reader.new_files, []
                    database.run(
                        "insert into source_files select $source, unnest($files::varchar[])",
                        source=source,
                        files=files,
                    )

    def _record_origin(self, database: Database) -> None:
        origin = coverage.Origin(self.reader.origin, self.reader.fields)
        coverage.record_origin(database, self.reader.table.name, origin)
