"""Turns DuckDB's errors about the store's file into causes and remedies."""

import re
from pathlib import Path

import duckdb

from afaudit.errors import BadStore

_DAMAGE = (
    "Corrupt database file|Could not read enough bytes|not a valid DuckDB database|replaying WAL"
)
_REMEDIES = {
    "No space left on device|File too large|Disk quota exceeded": "It needs more free space.",
    "Read-only file system|Permission denied": (
        "Check its permissions. For a read-only store, work on a copy from `afaudit backup FILE`."
    ),
}


def damaged(path: Path, sign: str) -> BadStore:
    return BadStore(
        f"{path} is damaged or cut short, or is not a store ({sign}). Copy it again, or put a "
        "backup in its place. Failing that, move it aside and sync or import into a new store."
    )


def is_damage(error: BaseException) -> bool:
    return bool(re.search(_DAMAGE, str(error)))


def diagnosis(path: Path, error: duckdb.Error) -> BadStore | None:
    """Explain a fault of the file or disk. Return None for any other error."""
    if found := re.search(_DAMAGE, str(error)):
        return damaged(path, f"DuckDB says: {found[0]}")
    for signs, remedy in _REMEDIES.items():
        if found := re.search(f'(?:"([^"]+)": )?({signs})', str(error)):
            return BadStore(f"Cannot use {found[1] or path}: {found[2]}. {remedy}")
    if isinstance(error, duckdb.IOException | duckdb.FatalException):
        return BadStore(f"Cannot use {path}: {error}. Check the disk.")
    return None


def lock_holder(error: duckdb.Error) -> str | None:
    if holder := re.search(r"(?:lock is held|already open) in\s+(.*?\(PID \d+\))", str(error)):
        return holder[1]
    if "Could not set lock" in str(error):
        return "another process"
    if isinstance(error, duckdb.ConnectionException):
        return "another connection in this process"
    return None
