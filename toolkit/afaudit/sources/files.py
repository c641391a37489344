"""Export files and folders, recognised by their columns and never by their names."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from afaudit.database import Database, connect, query, quote
from afaudit.errors import BadFile
from afaudit.sources.batch import Batch, make_batch, schema_of
from afaudit.sources.formats import literal_path, to_parquet, unreadable
from afaudit.tables import Table, spelled


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


Tables = Collection[Table]


def read_exports(
    paths: Iterable[Path], tables: Tables, scratch: Path, *, timezone: str | None = None
) -> tuple[list[Batch], list[Skipped]]:
    """A batch for each file that is one of the tables. Converted files go into `scratch`."""
    with connect(spill=scratch / "spill") as database:
        results = [
            _read(database, path, tables, scratch / f"{number}.parquet", timezone)
            for number, path in enumerate(_files_under(paths))
        ]
    return (
        [result for result in results if isinstance(result, Batch)],
        [result for result in results if isinstance(result, Skipped)],
    )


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
    database: Database, path: Path, tables: Tables, target: Path, timezone: str | None
) -> Batch | Skipped:
    def may_be_known(headers: Sequence[str]) -> bool:
        return bool(_by_signature(headers, tables)) or _has_id_and_status(headers)

    if path.stat().st_size == 0:
        return Skipped(str(path), "it is empty")
    parquet = to_parquet(database, path, target, may_be_known)
    if parquet is None:
        return Skipped(str(path), "it is not Parquet, CSV or JSON")
    try:
        headers = [header for header, _ in schema_of(database, parquet)]
        table = _by_signature(headers, tables) or _by_id_prefix(database, parquet, headers, tables)
        if table is None:
            return Skipped(str(path), _why_unknown(headers, tables))
        return make_batch(database, table, parquet, str(path), timezone)
    except duckdb.Error as error:
        raise unreadable(str(path), error) from None


def _has_id_and_status(headers: Sequence[str]) -> bool:
    return bool(spelled("Id", headers) and spelled("Status", headers))


def _by_signature(headers: Sequence[str], tables: Tables) -> Table | None:
    return next((table for table in tables if not table.lacks(headers)), None)


def _by_id_prefix(
    database: Database, path: Path, headers: Sequence[str], tables: Tables
) -> Table | None:
    if not _has_id_and_status(headers):
        return None
    sample = query("sources/id_prefix", id=quote(spelled("Id", headers)[0]))
    prefix = database.row(sample, path=literal_path(path))["prefix"]
    return next((table for table in tables if table.id_prefix == (prefix or None)), None)


def _why_unknown(headers: Sequence[str], tables: Tables) -> str:
    for table in tables:
        lacking = table.lacks(headers)
        if table.signature[0] not in lacking:
            names = ", ".join(spellings.split("|")[0] for spellings in lacking)
            return f"it looks like {table.salesforce_name} but lacks {names}; export that too"
    return "its columns match no table that afaudit reads"
