"""Opening the store. No connection outlives a call, so an idle notebook blocks nobody."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
lazy import fcntl

import duckdb

from afaudit.database import Database, connect, query
from afaudit.errors import BadStore, StoreBusy
from afaudit.settings import Settings
from afaudit.store import migrations
from afaudit.store.copies import draft_copy, migration_backups
from afaudit.store.sweep import define, sweep
from afaudit.store.views import define_views

# DuckDB refuses two connections with different options in one process, and the umask is shared.
_IN_PROCESS = Lock()


@contextmanager
def reading(path: Path, settings: Settings) -> Iterator[Database]:
    """A connection with the documented views, which can touch no file and change nothing."""
    _require(path)
    with TemporaryDirectory(prefix="afaudit-") as spill:
        with _open(path, settings, spill=Path(spill)) as database:
            if migrations.is_current(database, path) and not _owes_a_sweep(database):
                define_views(database, settings)
                database.run(query("store/lock_down"))
                yield database
                return
        settle(path, settings)
    with reading(path, settings) as database:
        yield database


@contextmanager
def writing(path: Path, settings: Settings, *, create: bool = True) -> Iterator[Database]:
    """The only connection to the store, which is created or migrated first if need be."""
    if create and not path.exists():
        _create(path)
    _require(path)
    with _open(path, settings) as database:
        migrations.migrate(database, path)
        yield database


def settle(path: Path, settings: Settings) -> None:
    """Finish what is owed: a migration, and the purges of any text that later loads brought.

    Removed text stays in the file's bytes, so the store is then written anew and swapped in.
    """
    real = path.resolve()
    with ExitStack() as swap:
        with writing(real, settings, create=False) as database:
            if database.row(query("purge/state"))["is_unswept"]:
                with database.transaction():
                    define(database)
                    sweep(database)
            if not database.row(query("purge/state"))["has_residue"]:
                return
            database.connection.checkpoint()
            draft = draft_copy(database, real)
            swap.enter_context(_doorway(real, is_closed=True))
        for backup in migration_backups(real):
            backup.unlink()
        draft.replace(real)


def _owes_a_sweep(database: Database) -> bool:
    return any(database.row(query("purge/state")).values())


@contextmanager
def _doorway(path: Path, *, is_closed: bool = False) -> Iterator[None]:
    """Every connection opens through it, so none can reach a file that is being replaced."""
    if sys.platform == "win32":
        yield  # Windows itself refuses to replace an open file.
        return
    folder = os.open(path.resolve().parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX if is_closed else fcntl.LOCK_SH)
        yield
    finally:
        os.close(folder)


def _require(path: Path) -> None:
    if not path.exists():
        raise BadStore(
            f"There is no store at {path}. Load one with `afaudit import` or `afaudit sync`, "
            "name another with --store, or try `afaudit demo`."
        )


def _create(path: Path) -> None:
    """The store appears whole or not at all, and never replaces one that appeared meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
        draft = Path(folder) / "draft.duckdb"
        with _owner_only(), connect(draft) as database:
            migrations.migrate(database, draft)
        with suppress(FileExistsError):
            path.hardlink_to(draft)


@contextmanager
def _open(path: Path, settings: Settings, *, spill: Path | None = None) -> Iterator[Database]:
    """Readers share the file, so each brings its own spill folder. A writer has none."""
    deadline = time.monotonic() + settings.lock_wait_seconds
    with _IN_PROCESS if spill else _owner_only(), ExitStack() as stack:
        while True:
            try:
                with _doorway(path):
                    database = stack.enter_context(
                        connect(path, read_only=bool(spill), spill=spill)
                    )
                break
            except duckdb.Error as error:
                holder = _lock_holder(error)
                if holder is None:
                    raise BadStore(f"Cannot open {path} as a store: {error}") from None
                if time.monotonic() > deadline:
                    raise StoreBusy(
                        f"{path} is in use by {holder}, and was not released within "
                        f"{settings.lock_wait_seconds:g} s. Let it finish or close its "
                        "connection, then try again."
                    ) from None
                time.sleep(0.05)
        try:
            yield database
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
            raise BadStore(f"Cannot use {path}: {error}. Check the disk's free space.") from None


def _lock_holder(error: duckdb.Error) -> str | None:
    if holder := re.search(r"(?:lock is held|already open) in\s+(.*?\(PID \d+\))", str(error)):
        return holder[1]
    if "Could not set lock" in str(error):
        return "another process"
    if isinstance(error, duckdb.ConnectionException):
        return "another connection in this process"
    return None


@contextmanager
def _owner_only() -> Iterator[None]:
    """The write-ahead log and spill files do not inherit the store's mode."""
    with _IN_PROCESS:
        previous = os.umask(0o077)
        try:
            yield
        finally:
            os.umask(previous)
