"""Copies of the store: backups, and the new file that ends a purge."""

import os
from glob import escape
from pathlib import Path

from afaudit.database import Database, query, quote


def draft_copy(database: Database, target: Path) -> Path:
    """A whole copy beside the target, for the caller to rename."""
    draft = target.with_name(f"{target.name}.partial")
    leftovers = (draft, draft.with_name(f"{draft.name}.wal"))
    # ATTACH takes no parameter.
    literal = "'" + str(draft.absolute()).replace("'", "''") + "'"
    store = quote(database.row(query("store/catalog"))["name"])
    _remove(leftovers)
    try:
        # Through DuckDB, because closing a second handle on the file would drop our lock on it.
        database.run(query("store/copy", store=store, target=literal))
    except BaseException:
        _remove(leftovers)
        raise
    with draft.open("rb+") as file:
        os.fsync(file)
    return draft


def migration_backups(store: Path) -> list[Path]:
    return sorted(store.parent.glob(f"{escape(store.name)}.v*.backup*"))


def _remove(paths: tuple[Path, ...]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
