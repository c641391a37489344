"""Names the file, row and column of a value that stopped a load."""

import duckdb

from afaudit.database import Database, query, quote
from afaudit.errors import BadFile
from afaudit.sources.batch import Batch
from afaudit.sources.formats import unreadable
from afaudit.store.staging import cleaned, stage
from afaudit.tables import spelled

NO_ZONE = "has no time zone. Name the zone that it is in with --timezone, such as UTC."
REMEDIES = {
    "time": "is not a time. Export times in ISO 8601, such as 2026-11-02T09:30:00.000Z.",
    "number": "is not a number. Export numbers with a point for decimals and no grouping.",
    "flag": "is neither true nor false. Correct it or export the file again.",
}


def explain(database: Database, group: list[Batch], error: duckdb.Error) -> BadFile:
    """Find the value that stopped a load. This is slow, so it runs only after a failure."""
    for batch in group:
        stage(database, batch.table, [batch])
        schema = dict(batch.schema)
        for column in batch.table.columns:
            for header in spelled(column.spellings, schema):
                search = query(
                    "store/first_unreadable",
                    header=quote(header),
                    cleaned=cleaned(column, header, schema[header]),
                )
                try:
                    found = database.rows(search) if column.kind in REMEDIES else []
                except duckdb.Error as damage:
                    return unreadable(batch.origin, damage)
                for bad in found:
                    problem = NO_ZONE if bad["lacks_zone"] else REMEDIES[column.kind]
                    return BadFile(
                        f"{batch.origin}, row {bad['row']}, column {header}: {bad['value']!r} "
                        f"{problem} Nothing was loaded."
                    )
    return unreadable(", ".join(batch.origin for batch in group), error)
