"""`afaudit backup`."""

from pathlib import Path
lazy import logging

from afaudit.database import query
from afaudit.errors import BadFile, BadStore
from afaudit.progress import step
from afaudit.settings import Settings
from afaudit.store import migrations
from afaudit.store.access import as_it_is, settle, writing
from afaudit.store.copies import draft_copy


def backup(path: Path, settings: Settings, target: Path) -> None:
    """Copy the store. This works even when its disk is full or read-only."""
    if target.exists():
        raise BadFile(f"{target} exists, and may be your only copy of something. Name a new file.")
    with step("Copying the store"), as_it_is(path, settings) as database:
        migrations.stored_version(database, path)
        is_unswept = database.row(query("purge/state"))["is_unswept"]
        target.parent.mkdir(parents=True, exist_ok=True)
        draft_copy(database, target).replace(target)
    if is_unswept:
        settle(target, settings)
    try:
        with writing(path, settings, create=False) as database:
            database.run(query("store/record_copy"), path=str(target.absolute()))
    except BadStore:
        logging.getLogger("afaudit").warning(
            "The backup is whole. The store cannot be written, so a purge will not name this copy."
        )
