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
@click.option("--as-of", metavar="WHEN", help="When undated files were made.  [default: as saved]")
@with_store
def import_(store: "afaudit.Store", paths: tuple[str, ...], **options: Any) -> None:
    """Load Parquet, CSV and JSON exports, from files or folders."""
    imported = store.import_files(*paths, **options)
    click.echo(grid(("Table", "Files", "Rows", "New", "Updated"), map(astuple, imported.tables)))
    for skipped in imported.skipped:
        say(f"Not recognised: {skipped.file} ({skipped.reason})")
    for warning in imported.warnings:
        say(f"Warning: {warning}")


COMMANDS = (import_,)
