"""Data 360 over `ssot/query-sql`: find each table, submit once, and page to the row count."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from math import ceil
from pathlib import Path
from threading import Lock
from typing import Any

from afaudit.database import query, quote
from afaudit.errors import OrgError, QueryTimeout, ReadInterrupted, Refused, Unavailable
from afaudit.sources.org.client import Client
from afaudit.sources.org.reader import Census, Reader, Window, chunks, parse_time
from afaudit.tables import TABLES, Table, bare, spelled
from afaudit.tables.declaration import ORG_ID

MAX_QUERY_SECONDS = 1800
PAGE_ROWS = 20_000
TIME_LITERAL = "'%Y-%m-%dT%H:%M:%S.000Z'"
NAME_PATTERNS = ("ssot__{}__dlm", "{}__dlm", "{}_std__dlm", "{}__dll")

type Catalog = dict[str, list[str]]


class Data360:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.space = client.settings.data_space or "default"
        # Companion orgs share a data space, so queries keep to this one's rows where it is known.
        self.org_id: str | None = None
        self._catalog: Catalog | OrgError | None = None
        self._lock = Lock()

    def reader(self, table: Table) -> Data360Reader:
        """Make a reader for the table's usual name, or another name if that is empty."""
        catalog = self.catalog()
        names = _candidates(table, catalog)
        usable = [name for name in names if not table.lacks(catalog[name])]
        if not names:
            raise Unavailable(f"Data space {self.space!r} has no such table.", "NO_TABLE")
        if not usable:
            lacking = ", ".join(column.split("|")[0] for column in table.lacks(catalog[names[0]]))
            raise Unavailable(f"{names[0]} lacks {lacking}.", "NO_COLUMN", catalog[names[0]])
        name = next(filter(self._has_rows, usable[:-1]), usable[-1])
        return Data360Reader(self, table, name, catalog[name])

    def catalog(self) -> Catalog:
        """Return each table's columns. The result, or the error, is cached."""
        with self._lock:
            if self._catalog is None:
                try:
                    self._catalog = self._discover()
                except OrgError as error:
                    self._catalog = error
        if isinstance(self._catalog, OrgError):
            raise self._catalog
        return self._catalog

    def rows(self, sql: str) -> list[list[Any]]:
        return [row for page in self.pages(sql) for row in page]

    def pages(self, sql: str) -> Iterator[list[list[Any]]]:
        """Yield a query's pages. Only `rowCount` marks the end; a short page does not."""
        reply = self.client.submit(sql, **self._parameters)
        path = f"ssot/query-sql/{reply['status']['queryId']}"
        yield (first := reply.get("data") or [])
        try:
            total = int(self._finished(path, reply["status"])["rowCount"])
            received = len(first)
            for page in self._rest(path, range(received, total), received):
                received += len(page)
                yield page
        except Unavailable as error:
            raise ReadInterrupted(f"The query's result is gone. {error}", error.code) from None
        if received != total:
            raise ReadInterrupted(f"Data 360 sent {received:,} of {total:,} rows.")

    def _rest(self, path: str, rows: range, page_rows: int) -> Iterator[list[list[Any]]]:
        """Fetch the remaining pages in parallel."""
        if rows and not page_rows:
            yield (page := self._page(path, rows))
            rows, page_rows = rows[len(page) :], len(page)
        if not rows:
            return
        pages = ceil(len(rows) / page_rows)
        stride = ceil(pages / self.client.settings.concurrency) * page_rows
        lanes = [rows[start : start + stride] for start in range(0, len(rows), stride)]
        with ThreadPoolExecutor(len(lanes)) as pool:
            while lanes:
                read = list(pool.map(partial(self._page, path), lanes))
                yield from read
                rest = (lane[len(page) :] for lane, page in zip(lanes, read, strict=True))
                lanes = list(filter(None, rest))

    def _page(self, path: str, rows: range) -> list[list[Any]]:
        """Fetch as many of these rows as the org will send at once."""
        reply = self.client.get(
            f"{path}/rows",
            offset=rows.start,
            rowLimit=min(len(rows), PAGE_ROWS),
            omitSchema="true",
            **self._parameters,
        )
        page: list[list[Any]] = reply.get("data") or []
        if not page:
            raise ReadInterrupted(f"Data 360 sent an empty page at row {rows.start:,} of a result.")
        return page

    @property
    def _parameters(self) -> dict[str, str]:
        return {"dataspace": self.space, "workloadName": "afaudit"}

    def _finished(self, path: str, status: dict[str, Any]) -> dict[str, Any]:
        """Poll until the query finishes and its row count is final."""
        deadline = time.monotonic() + MAX_QUERY_SECONDS
        while bare(status["completionStatus"]) not in ("resultsproduced", "finished"):
            if (asked_at := time.monotonic()) > deadline:
                raise QueryTimeout(f"A query ran for more than {MAX_QUERY_SECONDS // 60} minutes.")
            reply = self.client.get(path, waitTimeMs=10_000, **self._parameters)
            status = reply.get("status", reply)
            # Should the org not hold the call, polling must not spend its API allowance.
            time.sleep(max(0, asked_at + self.client.settings.retry_seconds - time.monotonic()))
        return status

    def _discover(self) -> Catalog:
        """Unless a data space is named, take the default one, or the only other with traces."""
        default = self._list_tables()
        if self.client.settings.data_space:
            return default
        try:
            spaces = [space["name"] for space in self.client.get("ssot/data-spaces")["dataSpaces"]]
        except Refused, KeyError:
            spaces = []
        if set(spaces) <= {"default"} or self._has_traces(default):
            return default
        found = {}
        for space in set(spaces) - {"default"}:
            self.space = space
            if self._has_traces(catalog := self._list_tables()):
                found[space] = catalog
        if len(found) > 1:
            raise OrgError(f"Set `data_space` under [sync] to one of: {', '.join(sorted(found))}.")
        self.space, catalog = found.popitem() if found else ("default", default)
        return catalog

    def _has_traces(self, catalog: Catalog) -> bool:
        return any(map(self._has_rows, _candidates(TABLES["sessions"], catalog)))

    def _has_rows(self, name: str) -> bool:
        return bool(self.rows(f"select 1 as found from {quote(name)} limit 1"))

    def _list_tables(self) -> Catalog:
        catalog: Catalog = defaultdict(list)
        try:
            for table, column in self.rows(query("data360/catalog")):
                catalog[table].append(column)
        except Refused as error:
            if error.code == "FUNCTIONALITY_NOT_ENABLED":
                raise
            return self._probe_tables()
        return catalog

    def _probe_tables(self) -> Catalog:
        """Where the catalog cannot be read, ask for each table by its likely names."""
        catalog: Catalog = {}
        for table in (table for table in TABLES.values() if table.is_data_360):
            names = [table.api_name]
            for name in (table.salesforce_name, *table.other_names):
                variants = name, name.replace("AiAgent", "AIAgent"), name.replace("GenAI", "GenAi")
                names += [form.format(variant) for variant in variants for form in NAME_PATTERNS]
            for name in dict.fromkeys(names):
                with suppress(Unavailable):
                    sql = f"select * from {quote(name)} limit 0"
                    reply = self.client.submit(sql, **self._parameters)
                    catalog[name] = [column["name"] for column in reply["metadata"]]
                    break
        return catalog


def _candidates(table: Table, catalog: Catalog) -> list[str]:
    """The table's names here, best first. A data space may put its own prefix on them."""
    wanted = {bare(name) for name in (table.salesforce_name, *table.other_names)}
    names = [name for name in catalog if {bare(name), bare(name.partition("_")[2])} & wanted]
    usual = table.api_name.lower()
    return sorted(names, key=lambda name: (name.lower() != usual, name.endswith("__dll"), name))


class Data360Reader(Reader):
    def __init__(self, data: Data360, table: Table, name: str, available: Sequence[str]) -> None:
        super().__init__(table, name, available)
        self.data, self.origin = data, f"{data.space}/{name}"

    @property
    def headers(self) -> list[str]:
        return self.fields

    def column(self, name: str, type_: str = "text") -> str:
        """SQL for a declared column, which is null where the org lacks it."""
        found = self.find(self.table.column(name).spellings)
        return quote(found) if found else f"cast(null as {type_})"

    def selected(self, field: str) -> str:
        return field

    @property
    def own_rows(self) -> str:
        """SQL that leaves out other orgs' rows. The first column with an org's id in it decides."""
        org_id = self.data.org_id or ""
        columns = map(quote, spelled(ORG_ID.spellings, self.available))
        branches = [f"WHEN {name} LIKE '00D%' THEN {name} LIKE '{org_id}%'" for name in columns]
        if not branches or not re.fullmatch(r"[a-zA-Z0-9]{15}", org_id):
            return "true"
        return f"CASE {' '.join(branches)} ELSE true END"

    def condition(self, window: Window) -> str:
        cursor = quote(self.cursor or "")
        in_window = window.condition(cursor, TIME_LITERAL) if self.cursor else ""
        if in_window and window.end is None:
            in_window += f" OR {cursor} IS NULL"
        return f"({in_window}) AND {self.own_rows}" if in_window else self.own_rows

    def statement(self, window: Window) -> str:
        columns = ", ".join(self.selected(quote(field)) for field in self.fields)
        return f"select {columns} from {quote(self.name)} where {self.condition(window)}"

    def oldest(self) -> datetime | None:
        return parse_time(self._survey("oldest")[1])

    def census(self) -> Census:
        rows, newest = self._survey("census")
        return Census(int(float(rows)), parse_time(newest))

    def _survey(self, name: str) -> list[Any]:
        """Query figures on this org's rows, and fail if the table has only other orgs'."""
        cursor = quote(self.cursor) if self.cursor else "cast(null as text)"
        sql = query(f"data360/{name}", table=quote(self.name), cursor=cursor, is_own=self.own_rows)
        ((own_rows, all_rows, *figures),) = self.data.rows(sql)
        if float(all_rows) and not float(own_rows):
            raise Unavailable(
                f"{self.name} in data space {self.data.space!r} has only other orgs' rows. Log in "
                "to the org that runs the agents, or set `data_space` under [sync].",
                "OTHER_ORGS_ONLY",
            )
        return [own_rows, *figures]

    def read(self, window: Window, scratch: Path) -> Iterator[Path]:
        return chunks(self.headers, self.data.pages(self.statement(window)), scratch)
