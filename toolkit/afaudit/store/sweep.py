"""Removes the text that the purges forbid, whenever it arrived. The facts drawn from it stay."""

import json

from afaudit.database import Database, Row, query, quote
from afaudit.tables import TABLES

# A participant's id is no free text, but it names a person.
TEXT_COLUMNS = {
    name: columns
    for name, table in TABLES.items()
    if (
        columns := [
            column.name
            for column in table.columns
            if column.kind in ("text", "payload") or column.name == "participant_id"
        ]
    )
}
_SOURCES = {table.stored_as: name for name, table in TABLES.items()}


def define(database: Database) -> None:
    stored = _name_columns(database)
    names = {_SOURCES[table]: stored[table] for table in stored if table in _SOURCES}
    database.run(query("macros"))
    database.run(
        query("purge/define", texts=_union("texts", TEXT_COLUMNS), names=_union("names", names))
    )


def find(database: Database, hits: list[Row]) -> dict[str, int]:
    """Count each table's rows to purge, given a search's hits."""
    return dict(database.tuples(query("purge/find"), hits=json.dumps(hits)))


def sweep(database: Database, found: dict[str, int]) -> None:
    """Remove what `find` has just found."""
    database.run(query("purge/finish"), has_cleared=bool(found))
    for name in found.keys() & TEXT_COLUMNS.keys():
        assignments = ", ".join(f"{quote(column)} = null" for column in TEXT_COLUMNS[name])
        database.run(
            f"update {quote(TABLES[name].stored_as)} set {assignments} "
            "where key in (select key from doomed where source = $source)",
            source=name,
        )
    if database.rows("select 1 from masks limit 1"):
        for table, columns in _name_columns(database).items():
            for column in columns:
                key = "key" if table in _SOURCES else "null"
                mask = query("purge/mask", table=quote(table), column=quote(column), key=key)
                database.run(mask, source=_SOURCES.get(table))


def _name_columns(database: Database) -> dict[str, list[str]]:
    """List each table's id and name columns, which are masked and not emptied."""
    found = {}
    for table, columns in database.tuples(query("purge/columns")):
        texts = TEXT_COLUMNS.get(_SOURCES.get(table, ""), ())
        if names := [column for column in columns if column not in texts]:
            found[table] = names
    return found


def _union(view: str, columns: dict[str, list[str]]) -> str:
    return " union all ".join(
        query(
            f"purge/{view}",
            source=name,
            table=TABLES[name].stored_as,
            time=quote(TABLES[name].time_column),
            columns=", ".join(map(quote, own)),
        )
        for name, own in columns.items()
    )
