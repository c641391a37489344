"""Core objects over REST: records that are read by time window, and snapshots of the present."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import batched, chain
from pathlib import Path
from typing import Any

from afaudit.database import connect
from afaudit.errors import OrgError, ReadInterrupted
from afaudit.sources import debug_log
from afaudit.sources.formats import to_parquet
from afaudit.sources.org.client import Client
from afaudit.sources.org.reader import Census, Reader, Window, chunks, parse_time
from afaudit.tables import Table

TIME_LITERAL = "%Y-%m-%dT%H:%M:%SZ"
# About 8 KB once encoded, half of what a request line may hold.
IDS_PER_QUERY = 300
MOST_DEBUG_LOGS = 100
MODIFIED = "SystemModstamp|LastModifiedDate"


def soql(fields: Sequence[str], name: str, *conditions: str, tail: str = "") -> str:
    where = " AND ".join(filter(None, conditions))
    return f"SELECT {', '.join(fields)} FROM {name}{where and f' WHERE {where}'} {tail}".strip()


def records(client: Client, statement: str) -> Iterator[list[dict[str, Any]]]:
    """Yield a query's pages. A cursor pages, so tied timestamps do no harm."""
    reply = client.get("query", q=statement)
    total, received = reply["totalSize"], len(reply["records"])
    yield reply["records"]
    while not reply["done"]:
        reply = client.get(reply["nextRecordsUrl"])
        received += len(reply["records"])
        yield reply["records"]
    if received < total:
        raise ReadInterrupted(f"The org sent {received:,} of {total:,} records.")


def describe(client: Client, name: str) -> list[str]:
    """The fields that this user can see, with the name of each parent."""
    fields = client.get(f"sobjects/{name}/describe")["fields"]
    parents = [
        f"{field['relationshipName']}.Name" for field in fields if field.get("relationshipName")
    ]
    return [field["name"] for field in fields] + parents


class ObjectReader(Reader):
    """Reads an object by modification time, or by creation time if it has none."""

    def __init__(self, client: Client, table: Table, available: Sequence[str]) -> None:
        super().__init__(table, table.salesforce_name, available)
        self.client = client
        self.cursor = self.find(f"{MODIFIED}|CreatedDate") or self.cursor
        self.filter = ""

    def find(self, spellings: str) -> str | None:
        # Exact names only: a custom Status__c is not the standard Status.
        by_name = {name.lower(): name for name in self.available}
        return next(filter(None, map(by_name.get, spellings.lower().split("|"))), None)

    @property
    def fields(self) -> list[str]:
        spellings = (name for column in self.table.columns for name in column.spellings.split("|"))
        return list(dict.fromkeys(filter(None, map(self.find, spellings))))

    @property
    def misses_changes(self) -> bool:
        """Whether a record can change without moving into a later window."""
        return bool(self.table.final_statuses) and not self.find(MODIFIED)

    def statement(self, window: Window) -> str:
        condition = window.condition(self.cursor, TIME_LITERAL) if self.cursor else ""
        return soql(self.fields, self.name, self.filter, condition)

    def oldest(self) -> datetime | None:
        return self._extreme("ASC")

    def census(self) -> Census:
        rows = self.client.get("query", q=soql(["count()"], self.name, self.filter))["totalSize"]
        return Census(rows, self._extreme("DESC") if rows and self.cursor else None)

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        return chunks(self.fields, self._pages(self.statement(window)), scratch)

    def read_again(self, ids: Sequence[str], scratch: Path) -> Iterator[Path]:
        # Ids from the store go into a query, so only what is shaped like one does.
        quoted = [f"'{id}'" for id in ids if re.fullmatch(r"[a-zA-Z0-9]{15,18}", id)]
        batches = batched(quoted, IDS_PER_QUERY, strict=False)
        queries = (soql(self.fields, self.name, f"Id IN ({','.join(batch)})") for batch in batches)
        return chunks(self.fields, chain.from_iterable(map(self._pages, queries)), scratch)

    def _pages(self, statement: str) -> Iterator[list[list[Any]]]:
        paths = [field.split(".") for field in self.fields]
        for page in records(self.client, statement):
            yield [[reduce(_child, path, record) for path in paths] for record in page]

    def _rows(self, window: Window) -> list[list[Any]]:
        return [row for page in self._pages(self.statement(window)) for row in page]

    def _extreme(self, order: str) -> datetime | None:
        cursor = self.cursor or ""
        tail = f"ORDER BY {cursor} {order} LIMIT 1"
        statement = soql([cursor], self.name, self.filter, f"{cursor} != null", tail=tail)
        found = self.client.get("query", q=statement)["records"]
        return parse_time(found[0][cursor]) if found else None


def _child(record: Any, name: str) -> Any:
    return record and record[name]


class JobReader(ObjectReader):
    retention = timedelta(days=7)


class SnapshotReader(ObjectReader):
    """An object that has only a present state. Each read is stamped and kept."""

    def __init__(self, client: Client, table: Table, available: Sequence[str]) -> None:
        super().__init__(client, table, available)
        self.cursor, self.retention = None, timedelta(0)
        self.filter = "JobType = 'BatchApex'" if self.name == "FlexQueueItem" else ""

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        now = datetime.now(UTC).isoformat()
        rows = [[*row, now] for row in self._rows(window)]
        return chunks([*self.fields, "ObservedAt"], [rows], scratch)

    def census(self) -> Census:
        return Census(len(self._rows(Window())), None)


class LimitsReader(SnapshotReader):
    def __init__(self, client: Client, table: Table) -> None:
        super().__init__(client, table, ["Name", "Max", "Remaining"])

    def statement(self, window: Window) -> str:
        return "GET /limits"

    def _pages(self, statement: str) -> Iterator[list[list[Any]]]:
        limits = self.client.get("limits")
        yield [[name, limit.get("Max"), limit.get("Remaining")] for name, limit in limits.items()]


class EventLogReader(ObjectReader):
    """Reads event log files by CreatedDate, since they come hours to days late."""

    def __init__(self, client: Client, table: Table) -> None:
        super().__init__(client, table, ["Id", "CreatedDate"])
        self.name, self.filter = "EventLogFile", f"EventType = '{table.salesforce_name}'"
        self.retention = timedelta(days=table.kept_days)
        self.origin = self.name

    @property
    def fields(self) -> list[str]:
        return self.available

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        text, target = scratch / "log.csv", scratch / "chunk.parquet"
        for id, created in self._rows(window):
            # A file that is replaced keeps its id.
            if (key := f"{id} {created}") in self.known_files:
                continue
            self.client.download(f"sobjects/EventLogFile/{id}/LogFile", text)
            if text.stat().st_size:
                with connect(spill=scratch / "spill") as database:
                    to_parquet(database, text, target, self._require_signature)
                yield target
            self.new_files.append(key)

    def _require_signature(self, headers: Sequence[str]) -> bool:
        if lacking := self.table.lacks(headers):
            raise OrgError(f"An event log file lacks {', '.join(lacking)}.", "NO_COLUMN")
        return True


class DebugLogReader(ObjectReader):
    """Reads only the newest Apex debug logs, since each costs a call."""

    retention = timedelta(0)

    def __init__(self, client: Client, table: Table) -> None:
        super().__init__(client, table, ["Id", "StartTime"])
        self.cursor = None

    @property
    def fields(self) -> list[str]:
        return self.available

    def statement(self, window: Window) -> str:
        return soql(self.fields, self.name, tail=f"ORDER BY StartTime DESC LIMIT {MOST_DEBUG_LOGS}")

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        text, rows, read = scratch / "debug.log", [], []
        for id, started in self._rows(window):
            if id not in self.known_files:
                self.client.download(f"sobjects/ApexLog/{id}/Body", text)
                rows += debug_log.limit_rows(text, datetime.fromisoformat(started))
                read.append(id)
        yield from chunks([*debug_log.HEADERS, "ObservedAt"], [rows], scratch)
        self.new_files += read
