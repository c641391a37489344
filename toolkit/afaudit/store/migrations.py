"""The store's schema version, and the steps from each version to the next."""

from pathlib import Path

from afaudit.database import Database, query, quote
from afaudit.errors import BadStore
from afaudit.store import models
from afaudit.store.copies import draft_copy
from afaudit.store.staging import define_kinds, stage
from afaudit.tables import TABLES

# Scripts in queries/migrations; a store's version is the number it has had. Any change to a
# declaration, a staged fact or a model needs a new entry, even if its script does nothing.
MIGRATIONS = ["0001_bookkeeping", "0002_second_copies"]


def pending(database: Database, path: Path) -> list[str]:
    """The migrations that this store has not had. A foreign or newer file is refused."""
    tables = {row["name"] for row in database.rows(query("store/table_names"))}
    if not tables:
        return MIGRATIONS
    if "afaudit_migrations" not in tables:
        raise BadStore(
            f"{path} is a database, but not an afaudit store. Name another with --store."
        )
    version: int = database.row(query("store/version"))["version"]
    if version > len(MIGRATIONS):
        raise BadStore(
            f"{path} was written by a newer afaudit (store version {version}; this release "
            f"reads up to {len(MIGRATIONS)}). Upgrade afaudit. The store was not changed."
        )
    return MIGRATIONS[version:]


def migrate(database: Database, path: Path) -> None:
    """Bring the store up to date in one transaction, after copying it aside."""
    names = pending(database, path)
    if not names:
        return
    define_kinds(database)
    version = len(MIGRATIONS) - len(names)
    if version:
        database.connection.checkpoint()
        backup = path.with_name(f"{path.name}.v{version}.backup")
        draft_copy(database, backup).replace(backup)
    with database.transaction():
        _add_declared_columns(database)
        for number, name in enumerate(names, start=version + 1):
            database.run(query(f"migrations/{name}"))
            database.run(query("store/record_migration"), version=number, name=name)
        models.rebuild(database)


def _add_declared_columns(database: Database) -> None:
    """A stored table has the columns of its staging query. None is ever dropped here."""
    for table in TABLES.values():
        stage(database, table, [])
        name = quote(table.stored_as)
        for column in database.rows(query("store/create_table", table=name)):
            database.run(
                query(
                    "store/add_column",
                    table=name,
                    column=quote(column["column_name"]),
                    type=column["column_type"],
                )
            )
