"""Decodes a text file, gzipped or not, to the UTF-8 that DuckDB reads."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from afaudit.errors import BadFile

CHUNK = 2**20


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_text(path: Path, encoding: str | None, errors: str = "surrogateescape") -> TextIO:
    """Open a file in the named encoding, or else in the form of Unicode that its first bytes show.

    Every kind of line end is read as a line feed.
    """
    open_file = gzip.open if path.suffix.lower() == ".gz" else open
    with open_file(path, "rb") as file:
        encoding = encoding or json.detect_encoding(file.read(4))
    return open_file(path, "rt", encoding=encoding, errors=errors)


def head(path: Path, encoding: str | None) -> str:
    """Read enough of the file to recognise it."""
    with open_text(path, encoding, "replace") as file:
        return file.read(CHUNK // 4).removeprefix("\ufeff")


def utf8_chunks(path: Path, encoding: str | None, longest: int = CHUNK) -> Iterator[bytes]:
    """Yield chunks of whole lines. A line past `longest` is split."""
    with open_text(path, encoding) as file:
        line, text = 1, file.read(CHUNK).removeprefix("\ufeff")
        while text := text + file.readline(longest + 1):
            try:
                chunk = text.encode()
            except UnicodeEncodeError as error:
                raise undecodable(path, encoding, line + text.count("\n", 0, error.start)) from None
            yield chunk
            line, text = line + chunk.count(b"\n"), file.read(CHUNK)


def undecodable(path: Path, encoding: str | None, line: int | None = None) -> BadFile:
    return BadFile(
        f"{path}{f', line {line},' if line else ''} is not {(encoding or 'utf-8').upper()}. Name "
        "its encoding with --encoding: cp1252 is usual for reports and Excel."
    )
