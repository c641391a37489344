"""Commands that look inside the store. They show customers' text, by design."""

import click

import afaudit
from afaudit.cli.options import json_option, with_store
from afaudit.errors import BadQuery
from afaudit.present.plain import grid
from afaudit.serialise import jsonable, to_json


@click.command()
@click.argument("id")
@json_option
@with_store
def show(store: afaudit.Store, id: str, as_json: bool) -> None:
    """Print a conversation by its session ID, or a workflow by its correlation ID."""
    shown = store.show(id)
    click.echo(to_json(shown.facts | {"events": shown.events}) if as_json else repr(shown))


@click.command()
@click.argument("query")
@json_option
@with_store
def sql(store: afaudit.Store, query: str, as_json: bool) -> None:
    """Run a read-only query.

    The views are conversations, turns, steps, messages, grounding_scores and test_results.
    """
    columns, rows = store.sql_rows(query)
    if not as_json:
        click.echo(grid(columns, jsonable(rows)))
    elif len(set(columns)) < len(columns):
        raise BadQuery("Two columns have one name, and JSON would lose one. Rename it with AS.")
    else:
        click.echo(to_json([dict(zip(columns, row, strict=True)) for row in rows]))


COMMANDS = (show, sql)
