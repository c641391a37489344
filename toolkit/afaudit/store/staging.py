"""From Salesforce's spellings to the store's columns, as the views `typed` and `staged`."""

from collections.abc import Sequence

from afaudit.database import Database, query, quote
from afaudit.sources.batch import Batch
from afaudit.sources.formats import literal_path
from afaudit.tables import Column, Table, spelled

# Tables with a file in queries/staging, which derives facts from the typed columns.
WITH_FACTS = {"sessions", "participants", "interactions", "messages", "steps", "moments"}


def define_kinds(database: Database) -> None:
    database.run(query("keys"))
    database.run(query("staging/kinds"))
    database.run(query("staging/step_rules"))


def stage(database: Database, table: Table, batches: Sequence[Batch]) -> None:
    """Define the views over batches that share a schema. With none, they are empty."""
    schema = dict(batches[0].schema) if batches else {}
    database.run(
        query("staging/source" if batches else "staging/no_source"),
        paths=[literal_path(batch.path) for batch in batches],
        timezone=batches and batches[0].timezone,
        is_escaped=batches and batches[0].is_escaped,
    )
    columns = [f"{_typed(column, schema)} as {quote(column.name)}" for column in table.columns]
    columns += [
        f"{bool(spelled(column.spellings, schema))} as {quote('has_' + column.name)}"
        for column in table.columns
        if column.needed_for
    ]
    database.run(
        query(
            "staging/typed",
            columns=", ".join(columns),
            fallback_key=", ".join(map(quote, table.fallback_key)),
            values=", ".join(quote(column.name) for column in table.columns),
            presence="".join(f", has_{col.name}" for col in table.columns if col.needed_for),
        )
    )
    if table.final_statuses:
        facts = query("staging/with_status")
    else:
        facts = query(f"staging/{table.name if table.name in WITH_FACTS else 'no_facts'}")
    database.run(
        facts, open_statuses=list(table.open_statuses), final_statuses=list(table.final_statuses)
    )


def cleaned(column: Column, header: str, type_: str) -> str:
    """SQL that turns one header's values into the column's kind, and fails on any it cannot."""
    if column.kind == "time" and type_.startswith("TIMESTAMP"):
        has_zone = type_.endswith("TIME ZONE")
        return f"as_instant({quote(header)})" if has_zone else f"as_clock_time({quote(header)})"
    is_nested = type_.startswith(("STRUCT", "MAP")) or type_.endswith("]")
    text = f"to_json({quote(header)})::varchar" if is_nested else f"{quote(header)}::varchar"
    return f"as_{column.kind}({text})"


def _typed(column: Column, schema: dict[str, str]) -> str:
    choices = [cleaned(column, name, schema[name]) for name in spelled(column.spellings, schema)]
    return f"coalesce({', '.join(choices)})" if choices else f"as_{column.kind}(null::varchar)"
