"""The store's schema version, and the steps from each version to the next."""

from pathlib import Path

import duckdb

from afaudit.database import Database, query, quote
from afaudit.errors import BadStore
from afaudit.store import models
from afaudit.store.copies import draft_copy
from afaudit.store.staging import define_kinds, stage
from afaudit.tables import TABLES

# The script in queries/migrations that leads to each version. Any change to a declaration, a
# staged fact or a model needs a new entry, even if its script does nothing.
MIGRATIONS = {2: "0002_first_release", 3: "0003_real_shapes"}


def stored_version(database: Database, path: Path) -> int:
    """Return the version, or 0 for a new file. Refuse a foreign or unknown one."""
    try:
        version: int = database.tuples("select max(version) from afaudit_migrations")[0][0]
    except duckdb.CatalogException:
        if not database.tuples("from duckdb_tables() where not temporary"):
            return 0
        raise BadStore(
            f"{path} is a database, but not an afaudit store. Name another with --store."
        ) from None
    if version > max(MIGRATIONS):
        raise BadStore(
            f"{path} was written by a newer afaudit (store version {version}; this release "
            f"reads up to {max(MIGRATIONS)}). Upgrade afaudit. The store was not changed."
        )
    if version not in MIGRATIONS:
        raise BadStore(
            f"{path} has store version {version}, which no release wrote. Load your data into "
            "another --store. This one was not changed."
        )
    return version


def is_current(database: Database, path: Path) -> bool:
    return stored_version(database, path) == max(MIGRATIONS)


def migrate(database: Database, path: Path) -> None:
    """Bring the store up to date in one transaction, after copying it aside."""
    version = stored_version(database, path)
    pending = {number: name for number, name in MIGRATIONS.items() if number > version}
    if not pending:
        return
    define_kinds(database)
    if version:
        database.connection.checkpoint()
        backup = path.with_name(f"{path.name}.v{version}.backup")
        draft_copy(database, backup).replace(backup)
    with database.transaction():
        _add_declared_columns(database)
        for number, name in pending.items():
            database.run(query(f"migrations/{name}"))
            record = "insert into afaudit_migrations values ($version, $name, now())"
            database.run(record, version=number, name=name)
        models.rebuild(database)


def _add_declared_columns(database: Database) -> None:
    """Give each table the columns of its staging query. None is dropped."""
    for table in TABLES.values():
        stage(database, table, [])
        name = quote(table.stored_as)
        for column in database.rows(query("store/create_table", table=name)):
            definition = f"{quote(column['column_name'])} {column['column_type']}"
            database.run(f"alter table {name} add column {definition}")
