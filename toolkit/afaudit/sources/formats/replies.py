"""JSON: arrays, JSON Lines, and the replies of Salesforce's APIs and command line."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import duckdb

from afaudit.database import query, quote
from afaudit.errors import BadFile
from afaudit.sources.formats import envelope, text
from afaudit.sources.formats.base import (
    MAX_ROW_BYTES,
    Conversion,
    Documents,
    Rows,
    literal_path,
    row_group_size,
    structure,
)
from afaudit.tables import TABLES

# The keys that mark each kind of JSON that is not a table.
DOCUMENT_KEYS = {
    "otel": [{"resourceSpans"}],
    "preview": [
        {"sessionId", "plan", "planId"},
        {"returnValue", "state"},
        {"sessionId", "role", "timestamp", "agentId"},
        {"sessionId", "agentId", "startTime"},
        {"sessionId", "turns"},
    ],
    "preview name": [{"displayName", "timestamp", "sessionType"}],
    "run-eval": [{"id", "outputs", "evaluations"}, {"id", "outputs", "evaluation_results"}],
    "testing center": [{"testResults", "inputs"}, {"testResults", "generatedData"}],
    "studio": [{"testScorerResults", "testNumber"}],
}
PARENT_FIELDS = {
    column.spellings
    for table in TABLES.values()
    for column in table.columns
    if "." in column.spellings
}


def convert(job: Conversion) -> Sequence[Rows | Documents]:
    origin, plain = str(job.path), job.target.with_suffix(".utf8")
    try:
        with plain.open("wb") as file:
            reply = envelope.unwrap(text.utf8_chunks(job.path, job.encoding), file, job.path)
        size = plain.stat().st_size
        read = job.database.row(
            query("sources/json_records"),
            path=literal_path(plain),
            format="array" if reply else "auto",
            names=_names(reply),
            max_bytes=MAX_ROW_BYTES,
        )
    except duckdb.InvalidInputException, duckdb.ConversionException, BadFile:
        # A broken export is an error, but a stray file that is not quite JSON is not.
        if _looks_like_an_export(job):
            raise
        return [job.headers_only([], origin)]
    finally:
        plain.unlink(missing_ok=True)
    headers = read["headers"]
    is_document = document_kind(headers) is not None
    if "data" in reply and read["stray_row"] and not headers:
        return [job.headers_only(list(reply), origin)]
    if not is_document and not job.is_known(headers):
        return [job.headers_only(headers, origin)]
    if read["stray_row"]:
        raise BadFile(f"{origin}, row {read['stray_row']} is not a JSON object. Correct the file.")
    if is_document:
        found = job.database.tuples("select record from records where starts_with(record, '{')")
        return [Documents([json.loads(record) for (record,) in found], reply)]
    job.database.run(
        query("sources/json", parent_fields="".join(_parent_fields(headers))),
        structure=structure(headers),
        target=str(job.target),
        group_size=row_group_size(size, read["row_count"]),
    )
    return [Rows(job.target, origin, _total(reply))]


def document_kind(keys: Collection[str]) -> str | None:
    for kind, choices in DOCUMENT_KEYS.items():
        if any(marks <= set(keys) for marks in choices):
            return kind
    return None


def _looks_like_an_export(job: Conversion) -> bool:
    """Judge a file that cannot be parsed by the keys near its start, at any depth."""
    head = text.head(job.path, job.encoding)
    keys = set(re.findall(r'"([\w. ]{1,99})"\s*:', head))
    if document_kind(keys) or {"data", "metadata"} <= keys:
        return True
    # Much JSON has an `id`, but only an export of records has Salesforce's ids in it.
    if not re.search(r'(?i)"id"\s*:\s*"\w{15}(\w{3})?"', head):
        keys = {key for key in keys if key.lower() != "id"}
    return job.is_known(list(keys))


def _parent_fields(headers: Sequence[str]) -> Iterator[str]:
    """Yield SQL that flattens nested parents into CSV's dotted headers."""
    named = {header.lower(): header for header in headers}
    for field in PARENT_FIELDS - set(headers):
        parent, _, name = field.partition(".")
        if header := named.get(parent.lower()):
            cases = (name, name.lower(), name.upper())
            choices = ", ".join(f"try_cast({quote(header)} as json) ->> '{key}'" for key in cases)
            yield f", coalesce({choices}) as {quote(field)}"


def _names(reply: dict[str, Any]) -> list[str] | None:
    match reply.get("metadata"):
        case list(columns) if all(isinstance(column, dict) for column in columns):
            return [str(column.get("name")) for column in columns]
    return None


def _total(reply: dict[str, Any]) -> int | None:
    match reply:
        case {"totalSize": int(total)} | {"result": {"totalSize": int(total)}}:
            return total
        case {"status": {"rowCount": int(total)}}:
            return total
    return None
