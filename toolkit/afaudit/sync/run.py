"""`afaudit sync`: every source, several at a time. One that fails does not stop the others."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from afaudit.database import query
from afaudit.errors import AfauditError, BadSetting, Unavailable
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.sources.org.catalog import Org, expecting_replies, remedy
from afaudit.sources.org.client import Client
from afaudit.sources.org.login import Login, find_login
from afaudit.sources.org.reader import MIN_TIME
from afaudit.store import coverage
from afaudit.store.access import reading, writing
from afaudit.store.load import load
from afaudit.sync import capture, windows
from afaudit.sync.pull import Pull, Request, make_plan
from afaudit.sync.writer import SharedWriter
from afaudit.tables import LOGS, TABLES, Table
from afaudit.tables.derived import BUS_EVENTS

LARGEST = ("steps", "gateway_requests", "messages", "content_categories", "interactions")
# The source's name, the share of it that is done, and its rows so far.
type Progress = Callable[[str, float, int], None]


@dataclass(frozen=True)
class Pulled:
    source: str
    status: coverage.Status
    rows_read: int = 0
    rows_added: int = 0
    detail: str = ""


@dataclass(frozen=True)
class Synced:
    sources: list[Pulled]
    calls: int
    # The org's daily API calls, used and allowed.
    api_usage: tuple[int, int] | None

    @property
    def failed(self) -> list[Pulled]:
        return [source for source in self.sources if source.status == "failed"]


def sources(settings: Settings) -> list[Table]:
    """List the tables that are read over REST, which the bus's are not."""
    return [
        table
        for name, table in settings.tables().items()
        if not settings.is_skipped(name) and not name.startswith("bus_")
    ]


def required(path: Path, settings: Settings) -> set[str]:
    """The sources whose absence is a failure: essential, mapped in the settings, or read before."""
    names = {name for name, table in TABLES.items() if table.is_essential}
    names |= {LOGS[name].name for name in settings.logs}
    if not path.exists():
        return names
    with reading(path, settings) as database:
        return names | set(coverage.origins(database))


def sync(
    path: Path, settings: Settings, alias: str | None, since: datetime | None, progress: Progress
) -> Synced:
    request, tables = _request(settings, since), sources(settings)
    with closing(Client(find_login(alias), settings.sync)) as client:
        org = Org(client, settings)
        org_id = _begin(org, path, tables, request)
        needed, store = required(path, settings), SharedWriter(partial(writing, path, settings))

        def pull(table: Table) -> Pulled:
            pulled = _pull(org, table, store, request, progress)
            if pulled.status == "unavailable" and (pulled.rows_read or table.name in needed):
                pulled = replace(pulled, status="failed")
            return record(table, pulled)

        def record(table: Table, pulled: Pulled) -> Pulled:
            with store() as database, database.transaction():
                coverage.record_run(
                    database,
                    [table.name],
                    request.now,
                    pulled.status,
                    pulled.rows_read,
                    pulled.detail,
                )
            progress(table.salesforce_name, 1, pulled.rows_read)
            return pulled

        # The client caps the requests. The spare threads download while others wait to commit.
        pool = ThreadPoolExecutor(2 * settings.sync.concurrency - 1)
        try:
            # The largest start first, so that none is left to run alone at the end.
            in_turn = sorted(tables, key=lambda table: table.name not in LARGEST)
            started = {table.name: pool.submit(pull, table) for table in in_turn}
            pulled = [started[table.name].result() for table in tables]
        finally:
            # On Ctrl-C, closing the client is what stops the threads that are running.
            pool.shutdown(wait=False, cancel_futures=True)
        # Last, so that the bus is read after every publish that the logs now hold.
        if capture.event_types(settings):
            pulled.append(record(BUS_EVENTS, _capture(client, org_id, path, settings, progress)))
        return Synced(pulled, client.calls, client.usage)


def _begin(org: Org, path: Path, tables: list[Table], request: Request) -> str | None:
    """Mark each source as running, and return the org's id."""
    identity, names = org.identify(), [table.name for table in tables]
    if capture.event_types(request.settings):
        names.append(BUS_EVENTS.name)
    with writing(path, request.settings) as database:
        load(database, [], org_id=identity.org_id)
        with database.transaction():
            database.run(
                "update afaudit_store set org_name = coalesce($name, org_name), "
                "is_sandbox = coalesce($is_sandbox, is_sandbox)",
                name=identity.name,
                is_sandbox=identity.is_sandbox,
            )
            coverage.record_run(database, names, request.now, "running")
            span = (request.since or MIN_TIME, request.now)
            for table in tables:
                if request.since or not coverage.spans(database, table.name, "wanted"):
                    coverage.add_span(database, table.name, "wanted", span)
    return identity.org_id


def _pull(
    org: Org, table: Table, store: SharedWriter, request: Request, progress: Progress
) -> Pulled:
    name, pull = table.salesforce_name, None
    status: coverage.Status
    try:
        with scratch() as temporary, expecting_replies():
            reader = org.reader(table)
            pull = Pull(reader, request, store, temporary, partial(progress, name))
            pull.run()
        status, detail = "ok", " ".join([*table.blind_spots(reader.fields, name), *reader.notes])
    except Unavailable as error:
        status, detail = "unavailable", f"{error} {remedy(table)}"
    except AfauditError as error:
        status, detail = "failed", str(error)
    counts = (pull.rows_read, pull.rows_added) if pull else (0, 0)
    return Pulled(name, status, *counts, detail)


def _capture(
    client: Client, org_id: str | None, path: Path, settings: Settings, progress: Progress
) -> Pulled:
    name = BUS_EVENTS.salesforce_name
    topics = capture.capture(client, org_id, path, settings, partial(progress, name))
    return Pulled(
        name,
        "failed" if any(topic.is_failed for topic in topics) else "ok",
        sum(topic.rows_read for topic in topics),
        sum(topic.rows_added for topic in topics),
        " ".join(note for topic in topics for note in topic.notes),
    )


def queries(path: Path, settings: Settings, since: datetime | None) -> dict[str, list[str]]:
    """List the queries that a sync would send, without calling the org."""
    request, planned = _request(settings, since), {}
    org = Org(Client(Login("none", "", lambda _: ""), settings.sync), settings)
    with reading(path, settings) if path.exists() else nullcontext() as database:
        origins = coverage.origins(database) if database else {}
        org.data_360.org_id = database.row(query("store/state"))["org_id"] if database else None
        for table in sources(settings):
            reader = org.assumed_reader(table, *origins.get(table.name, ()))
            plan = make_plan(database, reader, request)
            statements = [
                reader.statement(windows.window(span, request.now)).strip() for span in plan.spans
            ]
            if plan.unfinished_ids:
                statements.append(f"-- and again, by Id, {len(plan.unfinished_ids):,} unfinished")
            planned[table.salesforce_name] = statements
        if capture.event_types(settings):
            planned[BUS_EVENTS.salesforce_name] = capture.describe(database, settings)
    return planned


def _request(settings: Settings, since: datetime | None) -> Request:
    now = datetime.now(UTC).replace(microsecond=0)
    if since and since >= now:
        raise BadSetting(f"since ({since.isoformat()}) is in the future. Give an earlier one.")
    return Request(settings, since, now)
