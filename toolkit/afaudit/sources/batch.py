"""What every source hands to the store."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import polars as pl

from afaudit.database import Database, query, quote
from afaudit.sources.formats import literal_path
from afaudit.tables import Table, spelled


@dataclass(frozen=True)
class Batch:
    """Rows of one table in Salesforce's own shape, as a Parquet file."""

    table: Table
    path: Path
    # What to call the rows in a message: the file that the user gave, or the query.
    origin: str
    # Each column's header and DuckDB type.
    schema: frozendict[str, str]
    row_count: int
    # The zone of times that are written without one.
    timezone: str | None = None
    # Whether the transport wrote free text with HTML entities.
    is_escaped: bool = False
    # Rebuilt from a saved trace or test result, whose times and names only approach the org's.
    is_rebuilt: bool = False

    @property
    def headers(self) -> list[str]:
        return list(self.schema)


def schema_of(database: Database, path: Path) -> frozendict[str, str]:
    sql = "describe from read_parquet($path, hive_partitioning = false)"
    described = database.rows(sql, path=literal_path(path))
    return frozendict((column["column_name"], column["column_type"]) for column in described)


def make_batch(
    database: Database, table: Table, path: Path, origin: str, timezone: str | None
) -> Batch:
    schema, source = schema_of(database, path), literal_path(path)
    row_count = database.row(query("sources/row_count"), path=source)["row_count"]
    texts = [
        quote(header)
        for column in table.columns
        if column.kind == "text"
        for header in spelled(column.spellings, schema)
    ]
    # Decided for the whole batch, since `&amp;` in one value may be what someone typed.
    is_escaped = bool(texts) and not database.rows(
        query("sources/unescaped_text", texts=", ".join(texts)), path=source
    )
    return Batch(table, path, origin, schema, row_count, timezone, is_escaped)


def text_frame(headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> pl.DataFrame:
    """Make a frame with every value as text, as in an export."""
    columns = zip(headers, zip(*rows, strict=True), strict=True)
    return pl.DataFrame([pl.Series(name, _texts(values), pl.String) for name, values in columns])


def write_rows(headers: Sequence[str], rows: Sequence[Sequence[Any]], target: Path) -> Path:
    text_frame(headers, rows).write_parquet(target)
    return target


def _texts(values: Sequence[Any]) -> list[str | None]:
    return [value if value is None or type(value) is str else json.dumps(value) for value in values]
