"""Export files and folders, recognised by their columns and never by their names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from afaudit.database import Database, connect, query, quote
from afaudit.errors import BadFile
from afaudit.sources.batch import Batch
from afaudit.sources.formats import literal_path, to_parquet, unreadable
from afaudit.tables import TABLES, Table, spelled


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


def read_exports(
    paths: Iterable[Path], scratch: Path, *, timezone: str | None = None
) -> tuple[list[Batch], list[Skipped]]:
    """A batch for each file that is recognised. Converted files go into `scratch`."""
    with connect(spill=scratch / "spill") as database:
        results = [
            _read(database, path, scratch / f"{number}.parquet", timezone)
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


def _read(database: Database, path: Path, target: Path, timezone: str | None) -> Batch | Skipped:
    if path.stat().st_size == 0:
        return Skipped(str(path), "it is empty")
    parquet = to_parquet(database, path, target, _may_be_known)
    if parquet is None:
        return Skipped(str(path), "it is not Parquet, CSV or JSON")
    source = literal_path(parquet)
    try:
        described = database.rows(query("sources/columns"), path=source)
        schema = tuple((column["column_name"], column["column_type"]) for column in described)
        headers = [header for header, _ in schema]
        table = _by_signature(headers) or _by_id_prefix(database, source, headers)
        if table is None:
            return Skipped(str(path), _why_unknown(headers))
        row_count = database.row(query("sources/row_count"), path=source)["row_count"]
        is_escaped = _is_escaped(database, source, table, headers)
    except duckdb.Error as error:
        raise unreadable(str(path), error) from None
    return Batch(table, parquet, str(path), schema, row_count, timezone, is_escaped)


def _may_be_known(headers: Sequence[str]) -> bool:
    return bool(_by_signature(headers)) or _has_id_and_status(headers)


def _has_id_and_status(headers: Sequence[str]) -> bool:
    return bool(spelled("Id", headers) and spelled("Status", headers))


def _by_signature(headers: Sequence[str]) -> Table | None:
    return next((table for table in TABLES.values() if not table.lacks(headers)), None)


def _by_id_prefix(database: Database, source: str, headers: Sequence[str]) -> Table | None:
    if not _has_id_and_status(headers):
        return None
    sample = query("sources/id_prefix", id=quote(spelled("Id", headers)[0]))
    prefix = database.row(sample, path=source)["prefix"]
    return next((table for table in TABLES.values() if table.id_prefix == (prefix or None)), None)


def _why_unknown(headers: Sequence[str]) -> str:
    for table in TABLES.values():
        lacking = table.lacks(headers)
        if table.signature[0] not in lacking:
            names = ", ".join(spellings.split("|")[0] for spellings in lacking)
            return f"it looks like {table.salesforce_name} but lacks {names}; export that too"
    return "its columns match no table that afaudit reads"


def _is_escaped(database: Database, source: str, table: Table, headers: Sequence[str]) -> bool:
    """Decided for the whole file, since `&amp;` in one value may be what someone typed."""
    texts = [
        quote(header)
        for column in table.columns
        if column.kind == "text"
        for header in spelled(column.spellings, headers)
    ]
    return bool(texts) and not database.rows(
        query("sources/unescaped_text", texts=", ".join(texts)), path=source
    )
