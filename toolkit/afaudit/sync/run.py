"""`afaudit sync`: every source, several at a time. One that fails does not stop the others."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from afaudit.database import query
from afaudit.errors import AfauditError, BadSetting, Unavailable
from afaudit.settings import Settings
from afaudit.sources.org.catalog import ESSENTIAL, Org, remedy
from afaudit.sources.org.client import Client
from afaudit.sources.org.core import EventLogReader, ObjectReader
from afaudit.sources.org.login import Login, find_login
from afaudit.sources.org.reader import DAWN
from afaudit.store import coverage
from afaudit.store.access import reading, writing
from afaudit.store.load import load
from afaudit.sync import windows
from afaudit.sync.pull import Plan, Pull, make_plan
from afaudit.tables import LOGS, Table

# The source's name, the share of it that is done, and its rows so far.
Progress = Callable[[str, float, int], None]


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
    return [table for name, table in settings.tables().items() if not settings.is_skipped(name)]


def is_required(table: Table, settings: Settings) -> bool:
    return table.name in (*ESSENTIAL, *(LOGS[name].name for name in settings.logs))


def sync(
    path: Path, settings: Settings, alias: str | None, since: datetime | None, progress: Progress
) -> Synced:
    now = _start(since)
    with closing(Client(find_login(alias), settings.sync)) as client:
        org = Org(client)
        identity = org.identify()
        with writing(path, settings) as database:
            load(database, [], org_id=identity.org_id)
            plans = {
                table: make_plan(database, table, settings, since, now)
                for table in sources(settings)
            }
            known = coverage.sync_states(database)
            with database.transaction():
                database.run(
                    query("store/name_org"), name=identity.name, is_sandbox=identity.is_sandbox
                )
                coverage.record_run(database, [table.name for table in plans], now, "running")
                # Kept now, so that a run that is killed leaves them for the next one.
                for table, plan in plans.items():
                    coverage.replace_spans(database, table.name, "settled", plan.settled)

        def pull(table: Table) -> Pulled:
            was_read = table.name in known and known[table.name].last_good_at is not None
            pulled = _pull(org, table, plans[table], path, settings, now, progress)
            if pulled.status == "unavailable" and (was_read or is_required(table, settings)):
                pulled = replace(pulled, status="failed")
            with writing(path, settings) as database:
                coverage.record_run(
                    database, [table.name], now, pulled.status, pulled.rows_read, pulled.detail
                )
            progress(table.salesforce_name, 1, pulled.rows_read)
            return pulled

        pool = ThreadPoolExecutor(settings.sync.concurrency)
        try:
            return Synced(list(pool.map(pull, plans)), client.calls, client.usage)
        finally:
            # On Ctrl-C, closing the client is what stops the threads that are running.
            pool.shutdown(wait=False, cancel_futures=True)


def _pull(
    org: Org,
    table: Table,
    plan: Plan,
    path: Path,
    settings: Settings,
    now: datetime,
    progress: Progress,
) -> Pulled:
    name, pull = table.salesforce_name, None
    status: coverage.Status
    try:
        with TemporaryDirectory(prefix="afaudit-") as scratch:
            reader = org.reader(table)
            trailing = timedelta(hours=settings.sync.trailing_hours)
            store = partial(writing, path, settings)
            pull = Pull(reader, store, Path(scratch), now, trailing, partial(progress, name))
            pull.run(plan)
        has_own_columns = not isinstance(reader, EventLogReader)
        status, detail = "ok", " ".join(table.blind_spots(reader.fields, name) * has_own_columns)
    except Unavailable as error:
        status = "failed" if pull and pull.rows_read else "unavailable"
        detail = f"{error} {remedy(table)}"
    except AfauditError as error:
        status, detail = "failed", str(error)
    except (LookupError, TypeError, ValueError) as error:
        status = "failed"
        detail = f"The org's reply had an unexpected shape ({type(error).__name__}). {REPORT_IT}"
    return Pulled(
        name, status, pull.rows_read if pull else 0, pull.rows_added if pull else 0, detail
    )


REPORT_IT = "Please report it, with the output of `afaudit doctor --json`."


def queries(path: Path, settings: Settings, since: datetime | None) -> dict[str, list[str]]:
    """What a sync would ask for, under the tables' usual names. It asks the org nothing."""
    now = _start(since)
    org = Org(Client(Login("none", "", lambda _: ""), settings.sync))
    plans = {
        table: Plan(windows.to_read([], [], since, now), [], [], []) for table in sources(settings)
    }
    if path.exists():
        with reading(path, settings) as database:
            plans = {table: make_plan(database, table, settings, since, now) for table in plans}
    planned = {}
    for table, plan in plans.items():
        reader = org.reader(table, offline=True)
        spans = plan.spans if reader.cursor else [(DAWN, now)]
        statements = [reader.statement(windows.window(span, now)).strip() for span in spans]
        if isinstance(reader, ObjectReader) and reader.misses_changes and plan.unfinished_ids:
            statements.append(
                f"-- and again, by Id, {len(plan.unfinished_ids):,} that were unfinished"
            )
        planned[table.salesforce_name] = statements
    return planned


def _start(since: datetime | None) -> datetime:
    now = datetime.now(UTC).replace(microsecond=0)
    if since and since >= now:
        raise BadSetting(f"since ({since.isoformat()}) is in the future. Give an earlier one.")
    return now
