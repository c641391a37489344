"""Each export format, as Parquet. Values stay text until the store types them."""

import csv
import json
import re
from collections.abc import Callable
from glob import escape
from pathlib import Path

import duckdb

from afaudit.database import Database, query
from afaudit.errors import BadFile

MAX_ROW_BYTES = 16 * 2**20
MAX_JSON_DOCUMENT_BYTES = 2**30
SEPARATORS = ",;\t|"

Recogniser = Callable[[list[str]], bool]


def literal_path(path: Path) -> str:
    """DuckDB would read `[`, `*` and `?` in a file's name as a pattern."""
    return escape(str(path.absolute()))


def to_parquet(database: Database, path: Path, target: Path, is_known: Recogniser) -> Path | None:
    """The file's rows as Parquet, or None if it is in no format that holds a table."""
    convert = CONVERTERS.get(path.suffix.lower())
    try:
        return convert(database, path, target, is_known) if convert else None
    except (duckdb.Error, csv.Error) as error:
        raise unreadable(str(path), error) from None


def unreadable(origin: str, error: Exception) -> BadFile:
    # DuckDB goes on to quote the row, which is customer text, and to list its own options.
    summary = re.split(r"\n\s*\n|Possible (fixes|Solution)| Try auto-", str(error))[0]
    summary = re.sub(r"(?s)Original Line:.*(?=\n\S)", "", summary.strip())
    cause = " ".join(summary.partition("Error: ")[2].split() or summary.split()).rstrip(".")
    return BadFile(f"Cannot read {origin}: {cause}. Correct the file or export it again.")


def _from_parquet(database: Database, path: Path, target: Path, is_known: Recogniser) -> Path:
    return path


def _from_csv(database: Database, path: Path, target: Path, is_known: Recogniser) -> Path:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first_line = file.readline(2**16)
    if "\0" in first_line:
        raise BadFile(f"{path} is not UTF-8. Save it as UTF-8 and import it again.")
    separator = max(SEPARATORS, key=first_line.count)
    headers = next(csv.reader([first_line], delimiter=separator), [])
    columns = {
        header if header and header not in headers[:place] else f"{header}#{place}": "varchar"
        for place, header in enumerate(headers)
    }
    if not is_known(headers):
        return _headers_only(database, list(columns), target)
    database.run(
        query("sources/csv"),
        path=literal_path(path),
        target=str(target),
        separator=separator,
        columns=columns,
        max_bytes=MAX_ROW_BYTES,
    )
    return target


def _from_json(database: Database, path: Path, target: Path, is_known: Recogniser) -> Path:
    limit = min(max(path.stat().st_size + 1, MAX_ROW_BYTES), MAX_JSON_DOCUMENT_BYTES)
    try:
        read = database.row(query("sources/json_records"), path=literal_path(path), max_bytes=limit)
    except duckdb.InvalidInputException:
        # A broken export is an error, but a stray file that is not quite JSON is not.
        with path.open(encoding="utf-8", errors="replace") as file:
            if is_known(re.findall(r'"([\w. ]+)"\s*:', file.read(2**20).replace("\0", ""))):
                raise
        return _headers_only(database, [], target)
    headers = read["headers"]
    if not is_known(headers):
        return _headers_only(database, headers, target)
    database.run(query("sources/json"), structure=_structure(headers), target=str(target))
    return target


def _headers_only(database: Database, headers: list[str], target: Path) -> Path:
    """An unrelated file is not parsed any further, so that it cannot stop an import."""
    database.run(query("sources/no_rows"), structure=_structure(headers), target=str(target))
    return target


def _structure(headers: list[str]) -> str:
    return json.dumps(dict.fromkeys(headers or ["none"], "varchar"))


CONVERTERS = {
    ".parquet": _from_parquet,
    ".csv": _from_csv,
    ".tsv": _from_csv,
    ".json": _from_json,
    ".jsonl": _from_json,
    ".ndjson": _from_json,
}
