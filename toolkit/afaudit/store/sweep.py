"""Removes the text that the purges forbid, whenever it arrived. The facts drawn from it stay."""

from afaudit.database import Database, query, quote
from afaudit.tables import TABLES

# A participant's id is no free text, but it names a person.
TEXT_COLUMNS = {
    name: columns
    for name, table in TABLES.items()
    if (
        columns := [
            quote(column.name)
            for column in table.columns
            if column.kind in ("text", "payload") or column.name == "participant_id"
        ]
    )
}


def define(database: Database) -> None:
    database.run(query("macros"))
    database.run(query("purge/define"))


def find(database: Database) -> dict[str, int]:
    """How many rows of each table would lose their text."""
    texts = " union all ".join(
        query(
            "purge/texts",
            source=name,
            table=TABLES[name].stored_as,
            time=quote(TABLES[name].time_column),
            columns=", ".join(columns),
        )
        for name, columns in TEXT_COLUMNS.items()
    )
    return dict(database.tuples(query("purge/find", texts=texts)))


def sweep(database: Database) -> dict[str, int]:
    found = find(database)
    for name in found.keys() & TEXT_COLUMNS.keys():
        assignments = ", ".join(f"{column} = null" for column in TEXT_COLUMNS[name])
        clear = query("purge/clear", table=TABLES[name].stored_as, assignments=assignments)
        database.run(clear, source=name)
    database.run(query("purge/finish"), has_cleared=bool(found))
    return found
