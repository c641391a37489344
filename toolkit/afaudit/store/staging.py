"""Maps Salesforce's columns to the store's, as the views `typed` and `staged`."""

from collections.abc import Sequence

from afaudit.database import Database, has_query, query, quote
from afaudit.sources.batch import Batch
from afaudit.sources.formats import literal_path
from afaudit.tables import Column, Table, spelled

TYPES = {"time": "timestamptz", "flag": "boolean", "number": "double", "preview_mark": "boolean"}


def define_kinds(database: Database) -> None:
    database.run(query("macros"))
    database.run(query("staging/shared_rules"))
    database.run(query("staging/kinds"))
    database.run(query("staging/step_rules"))
    database.run(query("staging/message_rules"))


def stage(database: Database, table: Table, batches: Sequence[Batch]) -> None:
    """Define the views over batches that share a schema. With none, they are empty."""
    schema = dict(batches[0].schema) if batches else {}
    if batches:
        database.run(
            query("staging/source"),
            paths=[literal_path(batch.path) for batch in batches],
            timezone=batches[0].timezone,
            is_escaped=batches[0].is_escaped,
            reading=repr((schema, batches[0].timezone, batches[0].is_escaped)),
        )
    else:
        database.run("create or replace temp view source as select 0::bigint as place where false")
    headers = {column: spelled(column.spellings, schema) for column in table.columns}
    typed = {column.name: _typed(column, found, schema) for column, found in headers.items()}
    presence = {f"has_{col.name}": bool(found) for col, found in headers.items() if col.needed_for}
    database.run(
        query(
            "staging/typed",
            id=typed["id"],
            fallback_key=", ".join(typed[name] for name in table.fallback_key),
            columns=", ".join(
                f"{sql} as {quote(name)}" for name, sql in (typed | presence).items()
            ),
            headers="".join(
                f"source.{quote(header)}, " for found in headers.values() for header in found
            ),
        )
    )
    if table.final_statuses:
        statuses = {"open": list(table.open_statuses), "final": list(table.final_statuses)}
        database.run(query("staging/status_rank"), **statuses)
    # A table's own file in queries/staging derives facts from the typed columns.
    if has_query(own := f"staging/{table.name}"):
        database.run(query(own))
    else:
        rank = ", rank_of(status, modified_at) as status_rank" if table.final_statuses else ""
        database.run(f"create or replace temp view staged as select *{rank} from typed")


def cleaned(column: Column, header: str, type_: str) -> str:
    """SQL that turns one header's values into the column's kind, and fails on any it cannot."""
    if column.kind == "time" and type_.startswith("TIMESTAMP"):
        has_zone = type_.endswith("TIME ZONE")
        return f"as_instant({quote(header)})" if has_zone else f"as_clock_time({quote(header)})"
    is_nested = type_.startswith(("STRUCT", "MAP")) or type_.endswith("]")
    text = f"to_json({quote(header)})::varchar" if is_nested else f"{quote(header)}::varchar"
    if column.kind == "text" and column.name != "content":
        text = f"without_null({text})"
    return f"as_{column.kind}({text})"


def _typed(column: Column, headers: Sequence[str], schema: dict[str, str]) -> str:
    choices = [cleaned(column, header, schema[header]) for header in headers]
    absent = f"null::{TYPES.get(column.kind, 'varchar')}"
    return f"coalesce({', '.join(choices)})" if choices else absent
