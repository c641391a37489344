"""Which table a file is, going by its columns."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from afaudit.database import Database
from afaudit.errors import BadFile
from afaudit.sources import labels, records
from afaudit.sources.formats import Rows
from afaudit.sources.formats.base import MAX_COLUMNS, TOO_WIDE
from afaudit.tables import Table, bare, spelled

NO_RECORDS = "it holds no records"


@dataclass(frozen=True)
class OtherObject:
    """Records of no table that is kept, whose lookups are counted."""

    id_header: str
    prefix: str


def may_be_known(headers: Sequence[str], tables: Collection[Table]) -> bool:
    if len(headers) > MAX_COLUMNS:
        return False
    tables = _candidates(headers, tables)
    return (
        any(_has_signature(table, headers) or _may_be_narrow(table, headers) for table in tables)
    ) or records.may_be_records(headers)


def identify(
    database: Database, rows: Rows, headers: Sequence[str], tables: Collection[Table]
) -> Table | OtherObject | str:
    """The table, or else the reason that the file is none."""
    if len(headers) > MAX_COLUMNS or headers == [TOO_WIDE]:
        return f"it is past the limit of {MAX_COLUMNS:,} columns"
    tables = _candidates(headers, tables)
    for table in tables:
        # A case can have the fields of a messaging session, but not its ids.
        if _has_signature(table, headers) and not _is_other(
            _prefix(database, rows, headers, table)
        ):
            return _without_repeats(table, rows, headers)
    for table in tables:
        is_narrow = _may_be_narrow(table, headers)
        if is_narrow and _prefix(database, rows, headers, table) == table.id_prefix:
            return _without_repeats(table, rows, headers)
    near_miss = _near_miss(headers, tables)
    if records.may_be_records(headers):
        own = records.id_header(database, rows.parquet, headers)
        prefix = own and records.id_prefix(database, rows.parquet, own)
        if own and prefix and (prefix in records.STANDARD_OBJECTS or not near_miss):
            return OtherObject(own, prefix)
        return near_miss or "no column has a record id of its own in each row"
    if {"data", "returnedRows"} <= set(headers):
        return "it is a page with no rows or no column names; save it without omitSchema"
    if headers == ["none"]:
        return NO_RECORDS
    return near_miss or "its columns match no table that afaudit reads"


def resembled(
    path: Path, reason: str, tables: Collection[Table], objects: Collection[str]
) -> str | None:
    """The table or counted object that a skipped file seems to hold, by its name or columns."""
    words = {bare(path.stem), *re.split(r"[^a-z]+", path.stem.lower())}
    if reason == NO_RECORDS or path.suffix.lower() == ".txt":
        words = set()
    for table in tables:
        names = {table.name, *map(bare, (table.salesforce_name, *table.other_names))}
        if not table.is_snapshot and (
            names & words or f"like {table.salesforce_name} but" in reason
        ):
            return table.name
    return next((name for name in objects if name.lower() in words), None)


def _candidates(headers: Sequence[str], tables: Collection[Table]) -> Collection[Table]:
    """The tables that these headers could be, spelled as a report does if they are labels."""
    if not any(header.lower().endswith("__c") for header in spelled("Id", headers)):
        tables = [table for table in tables if not table.has_common_columns]
    return list(map(labels.labelled, tables)) if labels.are_labels(headers) else tables


def _has_signature(table: Table, headers: Sequence[str]) -> bool:
    """A snapshot may lack its date, but then a custom field is not taken for one of its own."""
    lacking = table.lacks(headers)
    if lacking == ["ObservedAt"]:
        return (
            table.lacks([name for name in headers if not name.lower().endswith("__c")]) == lacking
        )
    return not lacking


def _prefix(database: Database, rows: Rows, headers: Sequence[str], table: Table) -> str | None:
    if not table.id_prefix:
        return None
    return records.id_prefix(
        database, rows.parquet, spelled(table.columns[0].spellings, headers)[0]
    )


def _is_other(prefix: str | None) -> bool:
    """Those of custom objects start with `a`."""
    return prefix is not None and (prefix in records.STANDARD_OBJECTS or prefix.startswith("a"))


def _may_be_narrow(table: Table, headers: Sequence[str]) -> bool:
    """Too narrow for a signature, though its ids may tell."""
    wanted = (table.columns[0].spellings, "Status")
    return bool(table.id_prefix) and all(spelled(spellings, headers) for spellings in wanted)


def _without_repeats(table: Table, rows: Rows, headers: Sequence[str]) -> Table:
    repeats = [header.rpartition("#")[0] for header in headers if "#" in header]
    for column in table.columns:
        for header in spelled(column.spellings, repeats):
            raise BadFile(f"{rows.origin} has two columns named {header}. Remove the wrong one.")
    return table


def _near_miss(headers: Sequence[str], tables: Collection[Table]) -> str | None:
    for table in tables:
        lacking = [name for name in table.lacks(headers) if name != "ObservedAt"]
        known = {
            header for column in table.columns for header in spelled(column.spellings, headers)
        }
        # Without its most telling column, nearly all of the others must be the table's.
        is_like = table.signature[0] not in lacking or len(known) >= max(5, 0.7 * len(headers))
        if 0 < len(lacking) <= len(table.signature) / 2 and is_like:
            names = ", ".join(spellings.split("|")[0] for spellings in lacking)
            return f"it looks like {table.salesforce_name} but lacks {names}; export that too"
    return None
