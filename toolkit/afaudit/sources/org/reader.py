"""The interface through which sync and doctor read an org's tables."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from afaudit.sources.batch import text_frame
from afaudit.tables import Table, spelled

# Earlier times are Salesforce's placeholders.
MIN_TIME = datetime(2000, 1, 1, tzinfo=UTC)

# The size of one commit, which bounds memory.
CHUNK_ROWS = 25_000
CHUNK_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Window:
    """A half-open time range. With no end, it also takes rows that have no time."""

    start: datetime | None = None
    end: datetime | None = None

    def condition(self, column: str, literal: str) -> str:
        """Return a SQL or SOQL filter, empty if unbounded. `literal` formats the times."""
        bounds = [
            f"{column} {operator} {moment.astimezone(UTC):{literal}}"
            for operator, moment in ((">=", self.start), ("<", self.end))
            if moment
        ]
        return " AND ".join(bounds)


@dataclass(frozen=True)
class Census:
    rows: int
    newest_at: datetime | None


class Reader(ABC):
    """Reads one table under the names that it has in one org."""

    # How long Salesforce keeps the rows, where that is short.
    retention: timedelta | None = None

    def __init__(self, table: Table, name: str, available: Sequence[str]) -> None:
        self.table, self.name, self.available = table, name, list(available)
        self.origin = name
        # The column that windows are cut on. Without one, every read takes the whole table.
        self.cursor: str | None = self.find(table.column(table.time_column).spellings)
        # Files and counts not to fetch again, from earlier runs and from this one.
        self.known_files: Collection[str] = ()
        self.new_files: list[str] = []
        # What a read had to leave out, for the user to know.
        self.notes: list[str] = []

    def find(self, spellings: str) -> str | None:
        return next(iter(spelled(spellings, self.available)), None)

    @property
    def fields(self) -> list[str]:
        found = (spelled(column.spellings, self.available) for column in self.table.columns)
        return list(dict.fromkeys(name for names in found for name in names))

    @abstractmethod
    def statement(self, window: Window) -> str: ...

    @abstractmethod
    def oldest(self) -> datetime | None:
        """The cursor's least value, or None if it has none."""

    @abstractmethod
    def census(self) -> Census: ...

    @abstractmethod
    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        """Yield Parquet files, each valid until the next. Raise if any row is lost."""


def chunks(
    headers: Sequence[str], pages: Iterable[Sequence[Sequence[Any]]], scratch: Path
) -> Iterator[Path]:
    """Gather pages of rows into Parquet files of bounded size, with every value as text."""
    target = scratch / "chunk.parquet"
    gathered: list[pl.DataFrame] = []
    for page in filter(None, pages):
        gathered.append(text_frame(headers, page))
        size = sum(frame.estimated_size() for frame in gathered)
        if sum(map(len, gathered)) >= CHUNK_ROWS or size >= CHUNK_BYTES:
            pl.concat(gathered).write_parquet(target, compression="lz4")
            gathered.clear()
            yield target
    if gathered:
        pl.concat(gathered).write_parquet(target, compression="lz4")
        yield target


def parse_time(text: str | None) -> datetime | None:
    if not text:
        return None
    moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
