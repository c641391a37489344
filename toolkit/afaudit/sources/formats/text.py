"""A text file, gzipped or not, as the plain UTF-8 that DuckDB reads."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from afaudit.errors import BadFile

CHUNK = 2**20


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_text(path: Path, encoding: str, errors: str = "surrogateescape") -> TextIO:
    """Every kind of line end is read as a line feed."""
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding, errors=errors)
    return path.open(encoding=encoding, errors=errors)


def head(path: Path, encoding: str) -> str:
    """Enough to tell what the file is, even in the wrong encoding."""
    with open_text(path, encoding, "replace") as file:
        return file.read(CHUNK // 4).replace("\0", "").lstrip("\ufeff\ufffd")


def utf8_chunks(path: Path, encoding: str, longest: int = CHUNK) -> Iterator[bytes]:
    """Whole lines, unless one is past `longest`."""
    with open_text(path, encoding) as file:
        line, text = 1, file.read(CHUNK).lstrip("\ufeff")
        while text := text + file.readline(longest + 1):
            try:
                chunk = text.encode()
            except UnicodeEncodeError as error:
                raise undecodable(path, encoding, line + text.count("\n", 0, error.start)) from None
            if line == 1 and b"\0" in chunk[:4]:
                raise undecodable(path, encoding, line)
            yield chunk
            line, text = line + chunk.count(b"\n"), file.read(CHUNK)


def undecodable(path: Path, encoding: str, line: int | None = None) -> BadFile:
    return BadFile(
        f"{path}{f', line {line},' if line else ''} is not {encoding.upper()}. Name its encoding "
        "with --encoding: cp1252 is usual for reports and Excel, and utf-16 for PowerShell."
    )
