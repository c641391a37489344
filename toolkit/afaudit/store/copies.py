"""Copies of the store: backups, and the new file that ends a purge."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.errors import BadStore

# For the write-ahead log, and because a copy may compress a little differently.
SPARE_SHARE, SPARE_BYTES = 0.1, 4_000_000


def require_space(database: Database, target: Path, purpose: str) -> None:
    used = database.row(query("store/size"))["used"]
    needed = used * (1 + SPARE_SHARE) + SPARE_BYTES
    if (free := shutil.disk_usage(target.parent).free) < needed:
        raise BadStore(
            f"{purpose} needs {needed / 1e6:,.0f} MB of free space in {target.absolute().parent}, "
            f"which has {free / 1e6:,.0f} MB. Free some, or use a larger disk."
        )


def draft_copy(database: Database, target: Path) -> Path:
    """Write a full copy beside the target, for the caller to rename."""
    draft = _draft_of(target)
    # ATTACH takes no parameter.
    literal = "'" + str(draft.absolute()).replace("'", "''") + "'"
    store = quote(database.row("select current_database() as name")["name"])
    _remove_draft(target)
    require_space(database, target, "A copy of the store")
    try:
        # Through DuckDB, because closing a second handle on the file would drop our lock on it.
        with owner_only():
            database.run(query("store/copy", store=store, target=literal))
    except BaseException:
        _remove_draft(target)
        raise
    with draft.open("rb+") as file:
        os.fsync(file)
    return draft


def migration_backups(store: Path) -> list[Path]:
    return sorted(store.parent.glob(f"{escape(store.name)}.v*.backup*"))


def remove_leftovers(store: Path) -> None:
    """Delete a killed writer's draft and spill files. Only a writer may call this."""
    _remove_draft(store)
    for file in store.parent.glob(f"{escape(store.name)}.tmp/duckdb_temp_*"):
        file.unlink()


@contextmanager
def owner_only() -> Iterator[None]:
    """Make new files private, since copies and logs do not inherit the store's mode."""
    previous = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(previous)


def _draft_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.partial")


def _remove_draft(target: Path) -> None:
    for path in target.parent.glob(f"{escape(_draft_of(target).name)}*"):
        if path.suffix in (".partial", ".wal"):
            path.unlink()
