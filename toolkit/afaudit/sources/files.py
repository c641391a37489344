"""Export files and folders, recognised by their columns and never by their names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from afaudit.database import Database, connect, query, quote
from afaudit.errors import BadFile
from afaudit.sources import debug_log, records
from afaudit.sources.batch import Batch, make_batch, schema_of, write_rows
from afaudit.sources.formats import literal_path, to_parquet, unreadable
from afaudit.tables import Table, derived, spelled


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True, order=True)
class _Records:
    """An export of some other object, whose lookups are counted."""

    saved_at: datetime
    file: Path
    parquet: Path
    prefix: str


Tables = Collection[Table]


def read_exports(
    paths: Iterable[Path],
    tables: Tables,
    scratch: Path,
    *,
    timezone: str | None = None,
    as_of: datetime | None = None,
) -> tuple[list[Batch], list[Skipped]]:
    """A batch for each file that is one of the tables. Converted files go into `scratch`.

    What carries no date of its own is dated `as_of`, or else by when its file was saved.
    """
    with connect(spill=scratch / "spill") as database:
        results = [
            _read(database, path, tables, scratch / f"{number}.parquet", timezone, as_of)
            for number, path in enumerate(_files_under(paths))
        ]
        objects = defaultdict(list)
        for export in sorted(one for one in results if isinstance(one, _Records)):
            objects[export.prefix].append(export)
        for number, exports in enumerate(objects.values()):
            results += _count(database, exports, scratch / f"counts-{number}.parquet")
    return (
        [result for result in results if isinstance(result, Batch)],
        [result for result in results if isinstance(result, Skipped)],
    )


def _count(database: Database, exports: list[_Records], target: Path) -> Sequence[Batch | Skipped]:
    newest = exports[-1]
    name = records.object_name(newest.prefix, newest.file)
    files = [export.parquet for export in exports]
    if records.count_parents(database, name, files, newest.saved_at, target):
        return [make_batch(database, derived.PARENT_COUNTS, target, str(newest.file), None)]
    return [Skipped(str(export.file), "none of its columns is a lookup") for export in exports]


def _files_under(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            found += sorted(
                file
                for file in path.rglob("*")
                if file.is_file()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
            )
        elif path.is_file():
            found.append(path)
        else:
            raise BadFile(f"There is no file or folder {path}. Check the path.")
    return list({file.resolve(): file for file in found}.values())


def _read(
    database: Database,
    path: Path,
    tables: Tables,
    target: Path,
    timezone: str | None,
    as_of: datetime | None,
) -> Batch | Skipped | _Records:
    def may_be_known(headers: Sequence[str]) -> bool:
        is_records = _has_id_and_status(headers) or _has_id_and_lookup(headers)
        return is_records or bool(_by_signature(headers, tables))

    if path.stat().st_size == 0:
        return Skipped(str(path), "it is empty")
    saved_at = as_of or datetime.fromtimestamp(path.stat().st_mtime, UTC)
    if path.suffix.lower() in (".log", ".txt"):
        return _read_log(database, path, target, saved_at)
    parquet = to_parquet(database, path, target, may_be_known)
    if parquet is None:
        return Skipped(str(path), "it is not Parquet, CSV or JSON")
    try:
        headers = [header for header, _ in schema_of(database, parquet)]
        table = _by_signature(headers, tables)
        prefix = None if table else _id_prefix(database, parquet, headers)
        if prefix and _has_id_and_status(headers):
            table = next((one for one in tables if one.id_prefix == prefix), None)
        if table:
            return make_batch(database, table, parquet, str(path), timezone)
    except duckdb.Error as error:
        raise unreadable(str(path), error) from None
    near_miss = _near_miss(headers, tables)
    if (
        prefix
        and _has_id_and_lookup(headers)
        and (prefix in records.STANDARD_OBJECTS or not near_miss)
    ):
        return _Records(saved_at, path, parquet, prefix)
    return Skipped(str(path), near_miss or "its columns match no table that afaudit reads")


def _read_log(database: Database, path: Path, target: Path, saved_at: datetime) -> Batch | Skipped:
    with path.open(encoding="utf-8", errors="replace") as file:
        if not debug_log.is_debug_log(file.read(2**16)):
            return Skipped(str(path), "it is not an Apex debug log")
    if not (rows := debug_log.limit_rows(path, saved_at)):
        return Skipped(str(path), "it has no limit usage; log with Apex Profiling at INFO or finer")
    write_rows([*debug_log.HEADERS, "ObservedAt"], rows, target)
    return make_batch(database, derived.LOG_LIMITS, target, str(path), None)


def _has_id_and_status(headers: Sequence[str]) -> bool:
    return bool(spelled("Id", headers) and spelled("Status", headers))


def _has_id_and_lookup(headers: Sequence[str]) -> bool:
    return bool(records.id_header(headers) and records.lookups(headers))


def _by_signature(headers: Sequence[str], tables: Tables) -> Table | None:
    return next((table for table in tables if not table.lacks(headers)), None)


def _id_prefix(database: Database, path: Path, headers: Sequence[str]) -> str | None:
    for header in spelled("Id", headers):
        sample = query("sources/id_prefix", id=quote(header))
        prefix: str | None = database.row(sample, path=literal_path(path))["prefix"]
        return prefix
    return None


def _near_miss(headers: Sequence[str], tables: Tables) -> str | None:
    for table in tables:
        lacking = table.lacks(headers)
        if table.signature[0] not in lacking:
            names = ", ".join(spellings.split("|")[0] for spellings in lacking)
            return f"it looks like {table.salesforce_name} but lacks {names}; export that too"
    return None
