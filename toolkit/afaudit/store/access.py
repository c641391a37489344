"""Opening the store. No connection outlives a call, so an idle notebook blocks nobody."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
lazy import fcntl
lazy import logging

import duckdb

from afaudit.database import Database, connect, query
from afaudit.errors import BadStore, StoreBusy
from afaudit.scratch import remove_abandoned, scratch
from afaudit.settings import Settings
from afaudit.store import faults, migrations
from afaudit.store.copies import draft_copy, migration_backups, owner_only, remove_leftovers
from afaudit.store.search import search_listed
from afaudit.store.sweep import define, find, sweep
from afaudit.store.views import define_views

# DuckDB refuses two connections with different options in one process, and the umask is shared.
_IN_PROCESS = Lock()


@contextmanager
def reading(path: Path, settings: Settings) -> Iterator[Database]:
    """Open the store with its views. Queries can touch no file and change nothing."""
    # Another process may load more between settling the store and opening it again.
    has_settled = False
    while True:
        with as_it_is(path, settings) as database:
            if migrations.is_current(database, path):
                state = database.row(query("purge/state"))
                if not state["is_unswept"] and (has_settled or not state["has_residue"]):
                    define_views(database, settings)
                    database.run(query("store/lock_down"))
                    yield database
                    return
        settle(path, settings)
        has_settled = True


@contextmanager
def as_it_is(path: Path, settings: Settings) -> Iterator[Database]:
    """Open the store read-only, without any pending migration or purge."""
    remove_abandoned(path.parent)
    _require(path)
    with scratch() as spill, _open(path, settings, spill=spill) as database:
        yield database


@contextmanager
def writing(path: Path, settings: Settings, *, create: bool = True) -> Iterator[Database]:
    """Open the store exclusively, creating or migrating it first."""
    if create and not path.exists():
        _create(path)
    _require(path)
    with _open(path, settings) as database:
        remove_leftovers(path.resolve())
        migrations.migrate(database, path)
        yield database


def settle(path: Path, settings: Settings) -> None:
    """Run any pending migration, and purge text that later loads brought."""
    with as_it_is(path, settings) as database:
        state = database.row(query("purge/state")) if migrations.is_current(database, path) else {}
    if not state or state["is_unswept"]:
        with writing(path, settings, create=False) as database:
            if database.row(query("purge/state"))["is_unswept"]:
                with database.transaction():
                    define(database)
                    sweep(database, find(database, search_listed(database)))
            state = database.row(query("purge/state"))
    try:
        if state["has_residue"]:
            rewrite(path, settings)
    except BadStore as error:
        # No query can reach the text, so this must not keep anyone from the store.
        logging.getLogger("afaudit").warning(f"Warning: {error}")


def rewrite(path: Path, settings: Settings) -> None:
    """Replace the store with a fresh copy, since purged text stays in the old bytes."""
    real = path.resolve()
    try:
        with ExitStack() as swap:
            with writing(real, settings, create=False) as database:
                if not database.row(query("purge/state"))["has_residue"]:
                    return
                database.connection.checkpoint()
                draft = draft_copy(database, real)
                swap.enter_context(_folder_lock(real, exclusive=True))
            for backup in migration_backups(real):
                backup.unlink()
            draft.replace(real)
    except BadStore as error:
        raise BadStore(
            f"Purged text is gone from every query, but is still in the bytes of {path}, because "
            f"the file could not be written anew. {error} Each command tries again. A copy from "
            "`afaudit backup` has none of the text."
        ) from None


@contextmanager
def _folder_lock(path: Path, *, exclusive: bool = False) -> Iterator[None]:
    """Lock the store's folder, so that nobody opens a file that is being replaced."""
    if sys.platform == "win32":
        yield  # Windows itself refuses to replace an open file.
        return
    folder = os.open(path.resolve().parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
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
    """Create the store atomically, never replacing one that appeared meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with scratch(path.parent) as folder, _translate_errors(path):
        draft = folder / "draft.duckdb"
        with _IN_PROCESS, owner_only(), connect(draft) as database:
            migrations.migrate(database, draft)
        with suppress(FileExistsError):
            path.hardlink_to(draft)


@contextmanager
def _open(path: Path, settings: Settings, *, spill: Path | None = None) -> Iterator[Database]:
    """Wait for a connection, which is read-only if given its own `spill` folder."""
    deadline = time.monotonic() + settings.lock_wait_seconds
    with _IN_PROCESS, _translate_errors(path), ExitStack() as stack:
        if not spill:
            stack.enter_context(owner_only())
        while True:
            try:
                with _folder_lock(path):
                    connection = connect(path, read_only=bool(spill), spill=spill)
                    database = stack.enter_context(connection)
                break
            except duckdb.Error as error:
                holder = faults.lock_holder(error)
                if holder is None:
                    fault = faults.diagnosis(path, error)
                    raise fault or BadStore(f"Cannot open {path} as a store: {error}") from None
                if time.monotonic() > deadline:
                    raise StoreBusy(
                        f"{path} is in use by {holder}, and was not released within "
                        f"{settings.lock_wait_seconds:g} s. Let it finish or close its "
                        "connection, then try again."
                    ) from None
                time.sleep(0.05)
        # DuckDB notices a missing end only when it reads there, and would write past it.
        if (missing := database.row(query("store/size"))["least"] - path.stat().st_size) > 0:
            raise faults.damaged(path, f"at least {missing:,} bytes are missing")
        yield database


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if fault := faults.diagnosis(path, error):
            raise fault from None
        raise
