"""Takes the list of rows out of a reply, so that DuckDB can stream it a row at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

lazy import numpy as np
lazy from numpy.typing import NDArray

from afaudit.errors import BadFile
from afaudit.sources.formats.base import MAX_NESTING, MAX_ROW_BYTES

_HOLDER = re.compile(rb'"(records|data|results?|actions|tests|testCases)"\s*:\s*([\[{])')
# Lines that hold no JSON key and open no object or list, up to one that does.
_WARNINGS = re.compile(
    rb'(?:(?![ \t]*(?:\{|\[\s*[\[{"\]]|"))(?![^\n]*":)[^\n]*\n){1,50}(?=[ \t]*[\[{])'
)
_IS_MARK = bytes(byte in b'"[]{}' for byte in range(256))


def unwrap(chunks: Iterable[bytes], rows: BinaryIO, path: Path) -> dict[str, Any]:
    """Write the reply's list, and return what is around it. Other JSON is written whole."""
    around: bytes | None = None
    level, is_closed = None, False
    for chunk, places, depths in _nesting(_without_warnings(chunks), path):
        start = 0
        if around is None:
            start, level = _list_start(chunk, places, depths)
            around = chunk[:start] + b"[]" if level else b""
        if is_closed:
            around += chunk
        elif level and (ends := places[(depths < level) & (places >= start)]).size:
            rows.write(chunk[start : ends[0] + 1])
            around, is_closed = around + chunk[ends[0] + 1 :], True
        else:
            rows.write(chunk[start:])
        if len(around) > MAX_ROW_BYTES:
            break
    try:
        reply: dict[str, Any] = json.loads(around or "{}")
    except ValueError:
        raise BadFile(
            f"{path} is cut short, or holds several replies. Save each again, whole."
        ) from None
    return reply


def _without_warnings(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Drop the lines of prose that the CLI can print above its JSON."""
    chunks = iter(chunks)
    first = next(chunks, b"")
    warnings = _WARNINGS.match(first)
    yield first[warnings.end() :] if warnings else first
    yield from chunks


def _list_start(chunk: bytes, places: NDArray[Any], depths: NDArray[Any]) -> tuple[int, int]:
    """Return the list's offset and depth. The CLI puts the reply under `result`."""
    if chunk.lstrip().startswith(b"{"):
        wanted = 2
        for found in _HOLDER.finditer(chunk):
            place = found.end() - 1
            level = int(depths[places.searchsorted(place)])
            if level == wanted and found[2] == b"[":
                return place, level
            if level == 2 and found[1] == b"result":
                wanted = 3
    return 0, 0


def _nesting(
    chunks: Iterable[bytes], path: Path
) -> Iterator[tuple[bytes, NDArray[Any], NDArray[Any]]]:
    """Yield each chunk, the offsets of its quotes and brackets, and the depth after each."""
    steps = np.zeros(256, np.int8)
    steps[list(b"[{")], steps[list(b"]}")] = 1, -1
    depth, is_quoted, is_escaped = 0, False, False
    for chunk in chunks:
        masked = b"_" + chunk[1:] if is_escaped else chunk
        masked = masked.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        is_escaped = masked.endswith(b"\\")
        places = np.flatnonzero(np.frombuffer(masked.translate(_IS_MARK), np.bool_))
        marks = np.frombuffer(masked, np.uint8)[places]
        quoted = np.logical_xor.accumulate(marks == ord('"')) ^ is_quoted
        depths = depth + np.cumsum(steps[marks] * ~quoted)
        if places.size:
            depth, is_quoted = int(depths[-1]), bool(quoted[-1])
            if depths.max() > MAX_NESTING:
                raise BadFile(f"{path} is nested past the limit of {MAX_NESTING} levels.")
        yield chunk, places, depths
