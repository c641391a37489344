"""Commands that look after the store."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import afaudit
from afaudit.cli.options import FILE, say, with_store
from afaudit.present.plain import grid
from afaudit.words import count
lazy from afaudit.store.purging import Receipt


@click.command()
@click.argument("file", type=FILE)
@with_store
def backup(store: afaudit.Store, file: Path) -> None:
    """Write a consistent copy of the store to a new FILE."""
    click.echo(store.backup(file))


@click.command()
@click.option("--before", metavar="WHEN", help="All that began before this date or ISO time.")
@click.option("--older-than-days", type=int, metavar="DAYS", help="The same, counted from now.")
@click.option("--session", "sessions", multiple=True, metavar="ID", help="One conversation.")
@click.option(
    "--person", "people", multiple=True, metavar="WHO", help="A record id, email or phone."
)
@click.option(
    "--include-uncertain", is_flag=True, help="Also take the matches that are listed as uncertain."
)
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@with_store
def purge(store: afaudit.Store, dry_run: bool, yes: bool, **request: Any) -> None:
    """Remove customers' text for good. The figures stay."""

    def ask(plan: Receipt) -> bool:
        _print(plan, "This would remove", "This would delete", click.echo if dry_run else say)
        question = "It cannot be undone, even by importing again. Go on?"
        return not dry_run and click.confirm(question, abort=True, err=True)

    receipt = store.purge(confirm=lambda plan: (yes and not dry_run) or ask(plan), **request)
    if not dry_run:
        _print(receipt, "Removed", "Deleted", click.echo)


def _print(receipt: Receipt, remove: str, delete: str, write: Callable[[str], None]) -> None:
    write(
        f"{remove} the text of {count(sum(receipt.rows.values()), 'row')}, in "
        f"{count(receipt.sessions, 'conversation')}."
    )
    if receipt.rows:
        write(grid(("Table", "Rows"), receipt.rows.items()))
    if receipt.uncertain:
        write(
            "These may be someone else, and keep their text. To erase one, add its --session. "
            "To erase them all, add --include-uncertain."
        )
        write(grid(("As written", "Session", "Table"), receipt.uncertain))
    for file in receipt.deleted_files:
        write(f"{delete} the migration backup {file}.")
    write("\n- ".join(["A purge cannot reach:", *receipt.out_of_reach]))


COMMANDS = (backup, purge)
