"""Converts exports to Parquet. Values stay text until the store types them."""

import csv
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from zipfile import BadZipFile

import duckdb

from afaudit.database import Database
from afaudit.sources.formats import delimited, replies, text, workbook
from afaudit.sources.formats.base import (
    Conversion,
    Documents,
    Recogniser,
    Rows,
    literal_path,
    unreadable,
)

__all__ = [
    "CONVERTERS",
    "Conversion",
    "Documents",
    "Rows",
    "literal_path",
    "reading",
    "to_parquet",
    "unreadable",
]

CONVERTERS: dict[str, Callable[[Conversion], Sequence[Rows | Documents]]] = {
    ".parquet": lambda job: [Rows(job.path, str(job.path))],
    ".xlsx": workbook.convert,
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited.convert),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), replies.convert),
}


@contextmanager
def reading(path: Path, encoding: str | None = None) -> Iterator[None]:
    """Turn libraries' errors into errors that name the file."""
    try:
        yield
    except UnicodeError:
        raise text.undecodable(path, encoding) from None
    except (duckdb.Error, csv.Error, BadGzipFile, BadZipFile, EOFError, zlib.error) as error:
        raise unreadable(str(path), error) from None


def to_parquet(database: Database, path: Path, target: Path, is_known: Recogniser) -> Path:
    """Convert a CSV file."""
    with reading(path):
        (rows,) = delimited.convert(Conversion(database, path, target, is_known))
    return rows.parquet
