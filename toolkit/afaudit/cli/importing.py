"""`afaudit import` and `afaudit remove`."""

from dataclasses import astuple
from typing import Any

import click

import afaudit
from afaudit.cli.options import options, say, with_store
from afaudit.present.plain import grid
from afaudit.serialise import jsonable
from afaudit.words import count
lazy from afaudit.store.removing import Removed

_with_reading = options(
    click.option(
        "--timezone", metavar="ZONE", help="The zone of times that are written without one."
    ),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy"], case_sensitive=False),
        help="Whether 02/11/2026 has its day or its month first.",
    ),
    click.option(
        "--decimal",
        type=click.Choice(["point", "comma"], case_sensitive=False),
        help="The decimal mark, which settles 1.234 and 1,234.",
    ),
    click.option("--encoding", metavar="NAME", help="Of text that is not Unicode, such as cp1252."),
    click.option(
        "--as-of", metavar="WHEN", help="When undated files were made.  [default: as saved]"
    ),
    click.option(
        "--org-id", metavar="ID", help="Keep only this org's rows of a shared data space."
    ),
)


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@_with_reading
@click.option(
    "--replace", is_flag=True, help="Where files contradict the store, take their values."
)
@click.option("--keep", is_flag=True, help="Where they do, keep the stored values.")
@with_store
def import_(store: afaudit.Store, paths: tuple[str, ...], **given: Any) -> None:
    """Load Parquet, CSV, JSON and Excel exports, traces, test results and debug logs."""
    imported = store.import_files(*paths, **given)
    click.echo(grid(("Table", "Files", "Rows", "New", "Updated"), map(astuple, imported.tables)))
    for skipped in imported.skipped:
        say(f"Not recognised: {skipped.file} ({skipped.reason})")
    for note in imported.notes:
        say(note)
    for warning in imported.warnings:
        say(f"Warning: {warning}")


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--table", "tables", multiple=True, metavar="NAME", help="Only rows of this table.")
@click.option("--since", metavar="WHEN", help="Only rows from this date or ISO time on.")
@click.option("--until", metavar="WHEN", help="Only rows from before it.")
@_with_reading
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@with_store
def remove(
    store: afaudit.Store, paths: tuple[str, ...], dry_run: bool, yes: bool, **given: Any
) -> None:
    """Take out rows that should never have been loaded. Labels and history stay.

    A row goes if it is in a PATH, where one is given, and meets every other condition.
    """

    def confirm(plan: list[Removed]) -> bool:
        if plan and not (dry_run or yes):
            say(_listed("This would remove", plan))
            click.confirm("Go on?", abort=True, err=True)
        return True

    removed = store.remove(*paths, dry_run=dry_run, confirm=confirm, **given)
    click.echo(_listed("This would remove" if dry_run else "Removed", removed))


def _listed(verb: str, removed: list[Removed]) -> str:
    if not removed:
        return "No stored row matches."
    rows = grid(("Table", "Rows", "First", "Last"), jsonable([*map(astuple, removed)]))
    return f"{verb} {count(sum(table.rows for table in removed), 'row')}.\n{rows}"


COMMANDS = (import_, remove)
