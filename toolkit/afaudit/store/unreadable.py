"""Names the file, row and column of a value that stopped a load."""

import duckdb

from afaudit.database import Database, Row, query, quote
from afaudit.errors import BadFile
from afaudit.sources.batch import Batch
from afaudit.sources.formats import unreadable
from afaudit.store.staging import cleaned, stage
from afaudit.tables import spelled

NO_ZONE = "has no time zone. Name the zone that it is in with --timezone, such as UTC."
REMEDIES = {
    "time": (
        "is not a date with a time of day. Export it as 2026-11-02T09:30:00.000Z, or name the "
        "--date-order of a form such as 02/11/2026 09:30."
    ),
    "number": "is not a number. Correct it, or name its decimal mark with --decimal.",
    "flag": "is neither true nor false. Correct it or export the file again.",
}


def explain(database: Database, group: list[Batch], error: duckdb.Error) -> BadFile:
    """Find the value that stopped a load. This is slow, so it runs only after a failure."""
    for batch in group:
        stage(database, batch.table, [batch])
        for column in batch.table.columns:
            for header in spelled(column.spellings, batch.schema):
                value = cleaned(column, header, batch.schema[header])
                search = query("store/first_unreadable", header=quote(header), cleaned=value)
                try:
                    found = database.rows(search)
                except duckdb.Error as damage:
                    return unreadable(batch.origin, damage)
                for bad in found:
                    return BadFile(
                        f"{batch.origin}, row {bad['row']}, column {header}: "
                        f"{_problem(column.kind, bad)} Nothing was loaded."
                    )
    return unreadable(", ".join(batch.origin for batch in group), error)


def _problem(kind: str, bad: Row) -> str:
    if bad["is_too_long"]:
        return "the value is past the limit of 16 MB. Shorten it or remove the row."
    return f"{bad['value']!r} {NO_ZONE if bad['lacks_zone'] and kind == 'time' else REMEDIES[kind]}"
