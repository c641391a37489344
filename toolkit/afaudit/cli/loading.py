"""Commands that set up a folder or fill a store."""

from dataclasses import astuple
from pathlib import Path

import click

import afaudit
from afaudit.cli.options import FILE, config_option, out_option, say, with_store
from afaudit.present.plain import grid


@click.command()
@click.option(
    "--store",
    type=FILE,
    default="afaudit-demo.duckdb",
    show_default=True,
    help="The demo's own store.",
)
@click.option("--config", type=FILE, help="Settings in place of the demo's own.")
@out_option
@click.option("--seed", type=int, default=0, help="Another seed gives other conversations.")
def demo(store: Path, config: Path | None, out: Path, seed: int) -> None:
    """Simulate an org, load it and write its report."""
    say("Simulating four weeks of an org with planted faults. None of this data is real.")
    report = afaudit.run_demo(store, out, config=config, seed=seed)
    say(f"Explore the simulated data with: afaudit check --store {store}\nThe report is at:")
    click.echo(report.path)


@click.command()
@config_option
def init(config: Path | None) -> None:
    """Write afaudit.toml and editable copies of the notebooks."""
    for path, is_written in afaudit.init(config=config or "afaudit.toml").items():
        click.echo(f"wrote {path}" if is_written else f"kept {path}, which exists already")


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--timezone", metavar="ZONE", help="The zone of times that are written without one.")
@with_store
def import_(store: "afaudit.Store", paths: tuple[str, ...], timezone: str | None) -> None:
    """Load Parquet, CSV and JSON exports, from files or folders."""
    imported = store.import_files(*paths, timezone=timezone)
    click.echo(grid(("Table", "Files", "Rows", "New", "Updated"), map(astuple, imported.tables)))
    for skipped in imported.skipped:
        say(f"Not recognised: {skipped.file} ({skipped.reason})")
    for warning in imported.warnings:
        say(f"Warning: {warning}")


COMMANDS = (demo, init, import_)
