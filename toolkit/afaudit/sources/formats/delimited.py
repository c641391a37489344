"""Reads a delimited file strictly, skipping any title and footer."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from afaudit.database import MEMORY_LIMIT, query
from afaudit.errors import BadFile
from afaudit.sources.formats import text
from afaudit.sources.formats.base import (
    MAX_GROUP_ROWS,
    MAX_ROW_BYTES,
    Conversion,
    Recogniser,
    Rows,
    distinct,
    literal_path,
    row_group_size,
)

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
MAX_FOOTER_BYTES = 2**13

_EMPTY_ROW = re.compile(rb'\n(?:[ \t,;|]|\xc2\xa0|"")++(?=\n|\Z)')
_TOTAL = re.compile(r"(?i)(sub|grand )?totals?\b.{0,30}|(record )?count|sum|avg|min|max")
_FIGURE = re.compile(r"[-+$€£%\d\s.,']*")
_ID = re.compile(r"(?=.*\d)[\w-]{15,}")


def convert(job: Conversion) -> list[Rows]:
    lines = text.head(job.path, job.encoding).split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES]
    title, separator, headers, is_known = find_header(lines, job.is_known)
    if not is_known:
        return [job.headers_only(headers, str(job.path))]
    plain = job.target.with_suffix(".utf8")
    line_count = _copy(job, plain, title)
    left_out = sum(any(_cells(line, separator)) for line in lines[:title] if line[:4] != "sep=")
    left_out += _cut_footer(plain, separator)
    group_size = row_group_size(plain.stat().st_size, line_count)
    if group_size == MAX_GROUP_ROWS and line_count > group_size:
        job.database.run(query("sources/small_memory"))
    job.database.run(
        query("sources/csv"),
        path=literal_path(plain),
        target=str(job.target),
        separator=separator,
        title_lines=title,
        columns=dict.fromkeys(distinct(headers), "varchar"),
        header="".join(headers),
        max_bytes=MAX_ROW_BYTES,
        group_size=group_size,
    )
    job.database.run(query("sources/usual_memory"), memory_limit=MEMORY_LIMIT)
    plain.unlink()
    return [
        Rows(job.target, str(job.path), lines_left_out=left_out, has_semicolons=separator == ";")
    ]


def find_header(lines: list[str], is_known: Recogniser) -> tuple[int, str, list[str], bool]:
    """Find the first line that is a known header, or else the widest line."""
    others = []
    for place, line in enumerate(lines):
        separator = max(SEPARATORS, key=line.count)
        cells = _cells(line, separator)
        if any(cells) and is_known(cells):
            return place, separator, cells, True
        others.append((place, separator, cells, False))
    return max(others, key=lambda other: sum(map(bool, other[2])))


def is_total(cells: Iterable[str]) -> bool:
    """Whether a row holds only figures and a word such as "Total"."""
    words = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
    return bool(words) and all(_TOTAL.fullmatch(word) for word in words)


def _cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _copy(job: Conversion, target: Path, title: int) -> int:
    """Empty the lines that DuckDB would take for short rows, keeping their count for messages."""
    line_count = quotes = 0
    with target.open("wb") as file:
        for chunk in text.utf8_chunks(job.path, job.encoding, MAX_ROW_BYTES):
            if len(chunk) - chunk.rfind(b"\n", 0, -1) > MAX_ROW_BYTES:
                line = line_count + chunk.count(b"\n", 0, -1) + 1
                raise BadFile(f"{job.path}, line {line} is past the limit of 16 MB. Shorten it.")
            if not file.tell():
                chunk = b"#\n" * title + chunk.split(b"\n", title)[-1]
            chunk, start = b"\n" + chunk, 1
            for empty in _EMPTY_ROW.finditer(chunk):
                kept = chunk[start : empty.start() + 1]
                quotes += kept.count(b'"')
                # Between quotes it is a line of someone's text.
                file.write(kept + empty[0][1:] if quotes % 2 else kept)
                start = empty.end()
            file.write(chunk[start:])
            quotes += chunk.count(b'"', start)
            line_count += chunk.count(b"\n", 1)
    return line_count


def _cut_footer(path: Path, separator: str) -> int:
    """Remove the closing totals, and lines of prose that follow them or an empty row."""
    with path.open("r+b") as file:
        end = place = file.seek(0, 2)
        file.seek(max(0, end - MAX_FOOTER_BYTES))
        lines = quotes = left_out = 0
        for line in file.read().split(b"\n")[:0:-1]:
            filled = [cell for cell in _cells(line.decode(), separator) if cell]
            place, quotes = place - len(line) - 1, quotes + line.count(b'"')
            is_edge = not filled or is_total(filled)
            # Prose may have a comma that nobody quoted, but that has a space after it.
            is_prose = len(filled) == 1 or (len(filled) == 2 and b", " in line)
            if quotes % 2 or not (is_edge or is_prose) or any(map(_ID.fullmatch, filled)):
                break
            lines += bool(filled)
            if is_edge:
                end, left_out = place + 1, lines
        file.truncate(end)
    return left_out
