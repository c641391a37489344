"""`afaudit import`."""

from dataclasses import astuple
from typing import Any

import click

import afaudit
from afaudit.cli.options import say, with_store
from afaudit.present.plain import grid


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--timezone", metavar="ZONE", help="The zone of times that are written without one.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="Whether 02/11/2026 has its day or its month first.",
)
@click.option(
    "--decimal",
    type=click.Choice(["point", "comma"], case_sensitive=False),
    help="The decimal mark, which settles 1.234 and 1,234.",
)
@click.option("--encoding", metavar="NAME", help="Of text that is not Unicode, such as cp1252.")
@click.option("--as-of", metavar="WHEN", help="When undated files were made.  [default: as saved]")
@click.option("--org-id", metavar="ID", help="Keep only this org's rows of a shared data space.")
@with_store
def import_(store: afaudit.Store, paths: tuple[str, ...], **options: Any) -> None:
    """Load Parquet, CSV, JSON and Excel exports, traces, test results and debug logs."""
    imported = store.import_files(*paths, **options)
    click.echo(grid(("Table", "Files", "Rows", "New", "Updated"), map(astuple, imported.tables)))
    for skipped in imported.skipped:
        say(f"Not recognised: {skipped.file} ({skipped.reason})")
    for note in imported.notes:
        say(note)
    for warning in imported.warnings:
        say(f"Warning: {warning}")


COMMANDS = (import_,)
