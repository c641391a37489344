"""`afaudit remove`: takes out rows that should never have been loaded. Labels and history stay."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb

from afaudit.database import Database, query, quote
from afaudit.errors import BadSetting, NotFound, suggest
from afaudit.scratch import scratch
from afaudit.settings import Settings
from afaudit.settings.fields import Moment, Section
from afaudit.sources.batch import Batch
from afaudit.store import coverage, models
from afaudit.store.access import writing
from afaudit.store.importing import read_files
from afaudit.store.load import alike
from afaudit.store.staging import define_kinds, stage
from afaudit.store.unreadable import explain
from afaudit.tables import Table, bare
from afaudit.tables.declaration import ORG_ID


class Removal(Section):
    tables: Sequence[str] = ()
    since: Moment = None
    until: Moment = None


@dataclass(frozen=True)
class Removed:
    table: str
    rows: int
    first_at: datetime | None
    last_at: datetime | None


def remove(
    path: Path,
    settings: Settings,
    files: Sequence[Path],
    options: Mapping[str, object],
    request: Removal,
    confirm: Callable[[list[Removed]], bool],
) -> list[Removed]:
    """A row goes if it meets every condition. `confirm` is first shown what would go."""
    if not (files or request.tables or request.since or request.until):
        raise BadSetting("Say what to remove: a PATH, --table, --since or --until.")
    tables = _tables(settings, request.tables)
    window = {"since": settings.in_utc(request.since), "until": settings.in_utc(request.until)}

    def attempt(batches: Sequence[Batch], *, is_real: bool) -> list[Removed]:
        with writing(path, settings, create=False) as database:
            _note_keys(database, batches)
            with database.transaction(is_kept=is_real):
                database.run(query("store/begin_load"))
                removed = []
                for table in tables:
                    choose = query(
                        "store/choose_leaving",
                        table=quote(table.stored_as),
                        time=quote(table.time_column),
                    )
                    found = database.row(choose, has_files=bool(files), source=table.name, **window)
                    if found["rows"]:
                        removed.append(Removed(table.salesforce_name, **found))
                        if is_real:
                            _delete(database, table)
                if is_real and removed:
                    _finish(database, settings)
        return removed

    with scratch() as temporary:
        batches = read_files(settings, files, options, temporary)[0] if files else []
        plan = attempt(batches, is_real=False)
        return attempt(batches, is_real=True) if confirm(plan) else plan


def _tables(settings: Settings, names: Sequence[str]) -> list[Table]:
    known = {bare(table.salesforce_name): table for table in settings.tables().values()}
    for name in names:
        if bare(name) not in known:
            choices = [table.salesforce_name for table in known.values()]
            raise NotFound(f"There is no table {name!r}. {suggest(name, choices)}")
    return [table for name, table in known.items() if not names or name in map(bare, names)]


def _note_keys(database: Database, batches: Sequence[Batch]) -> None:
    define_kinds(database)
    database.run("create or replace temp table in_files (source varchar, key uuid)")
    for group in alike(batches):
        stage(database, group[0].table, group)
        try:
            database.run(
                "insert into in_files select $source, key from typed", source=group[0].table.name
            )
        except (duckdb.InvalidInputException, duckdb.ConversionException) as error:
            raise explain(database, group, error) from None


def _delete(database: Database, table: Table) -> None:
    models.displace(database, table)
    coverage.withdraw(database, table, "imported", "read", "settled")
    database.run(f"delete from {quote(table.stored_as)} where key in (select key from leaving)")


def _finish(database: Database, settings: Settings) -> None:
    models.refresh(database)
    names_org = " or ".join(
        f"exists (from {quote(table.stored_as)} where org_id is not null)"
        for table in settings.tables().values()
        if ORG_ID in table.columns
    )
    database.run(query("store/end_removal", names_org=names_org))
