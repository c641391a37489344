"""Commands that look inside the store. They show customers' text, by design."""

from typing import Any

import click

import afaudit
from afaudit.cli.options import json_option, on_option, with_store, with_window
from afaudit.errors import BadQuery
from afaudit.present.conversation import Conversation, Workflow
from afaudit.present.plain import grid
from afaudit.serialise import jsonable, to_json


@click.command()
@click.argument("id")
@on_option
@with_window
@json_option
@click.option("--markdown", is_flag=True, help="Print a problem as Markdown.")
@with_store
def show(store: afaudit.Store, id: str, as_json: bool, markdown: bool, **options: Any) -> None:
    """Print a conversation, a workflow, or the draft of a problem's postmortem, by its ID."""
    if as_json and markdown:
        raise click.UsageError("Give --json or --markdown, not both.")
    shown = store.show(id, **options)
    if not isinstance(shown, Conversation | Workflow):
        click.echo(shown.to_json() if as_json else shown.markdown() if markdown else repr(shown))
    elif markdown:
        raise click.UsageError("Only a problem can be shown as Markdown.")
    else:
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
