"""Types and limits that the formats share."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from glob import escape
from pathlib import Path
from typing import Any

from afaudit.database import Database
from afaudit.errors import BadFile

MAX_ROW_BYTES = 16 * 2**20
MAX_NESTING = 100
MAX_COLUMNS = 2000
# Replaces the headers of a file past MAX_COLUMNS.
TOO_WIDE = "#"
MAX_GROUP_ROWS = 122_880

type Recogniser = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Conversion:
    database: Database
    path: Path
    target: Path
    # An unrelated file is read no further than its header, so that it cannot stop an import.
    is_known: Recogniser
    encoding: str | None = None

    def headers_only(self, headers: Sequence[str], origin: str) -> Rows:
        names = structure(
            [TOO_WIDE] if len(headers) > MAX_COLUMNS else distinct(headers) or ["none"]
        )
        sql = "copy (select unnest(from_json('{}', $names)) limit 0) to $target (format parquet)"
        self.database.run(sql, names=names, target=str(self.target))
        return Rows(self.target, origin)


@dataclass(frozen=True)
class Rows:
    """One table's worth of a file, as Parquet."""

    parquet: Path
    origin: str
    # How many rows the query had, where the file says.
    total: int | None = None
    # The title and footer around the table.
    lines_left_out: int = 0
    # Excel separates with semicolons where the comma is the decimal mark.
    has_semicolons: bool = False


@dataclass(frozen=True)
class Documents:
    """JSON that is not a table: spans, preview traces or test results."""

    values: list[dict[str, Any]]
    # The rest of the reply that held them, if any.
    reply: dict[str, Any]


def literal_path(path: Path) -> str:
    """Escape `[`, `*` and `?`, which DuckDB would read as a pattern."""
    return escape(str(path.absolute()))


def distinct(headers: Sequence[str]) -> list[str]:
    """Add `#` and its position to each empty or repeated header."""
    seen, names = {""}, []
    for place, header in enumerate(headers, 1):
        name = header.strip()
        names.append(f"{name}#{place}" if name.lower() in seen else name)
        seen.add(name.lower())
    return names


def structure(headers: Sequence[str]) -> str:
    return json.dumps(dict.fromkeys(headers, "varchar"))


def row_group_size(size: int, rows: int) -> int:
    """Choose fewer rows per group when rows are long, to bound memory."""
    return max(2048, min(MAX_GROUP_ROWS, rows * 2**25 // max(size, 1)))


def unreadable(origin: str, error: Exception) -> BadFile:
    # DuckDB goes on to quote the row, which is customer text, and to list its own options.
    summary = re.sub(r"(?s)Original Line:.*\n(?=(Expected N|Value with|Maximum l))", "", str(error))
    summary = re.split(r"\n\s*\n|Original Line|Possible (fixes|Solution)| Try auto-", summary)[0]
    summary = re.sub(r' in file ".*?"', "", summary)
    summary = re.sub(
        r'"maximum_object_size".*', "a JSON record is past the limit of 16 MB", summary
    )
    summary = summary.replace(f"{MAX_ROW_BYTES} bytes", "16 MB")
    cause = " ".join(summary.partition("Error: ")[2].split() or summary.split()).rstrip(".")
    return BadFile(f"Cannot read {origin}: {cause}. Correct the file or export it again.")
