"""Commands that a newcomer runs first."""

import shlex
from pathlib import Path

import click

import afaudit
from afaudit.cli.options import FILE, config_option, out_option, say
from afaudit.project import options_for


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
def demo(store: Path, config: Path | None, out: Path, seed: int) -> int:
    """Simulate an org, load it and write its report."""
    say("Simulating five weeks of an org with planted faults. None of this data is real.")
    report = afaudit.run_demo(store, out, config=config, seed=seed)
    for error in report.errors:
        say(f"Error: {error}")
    named = options_for(store.absolute(), config and config.absolute())
    say(f"Explore the simulated data with: afaudit problems {shlex.join(named)}\nThe report is at:")
    click.echo(report.path)
    return 2 if report.errors else 0


@click.command()
@config_option
@click.option(
    "--salesforce",
    is_flag=True,
    help="Also write salesforce/: the log objects and a read-only permission set, to deploy.",
)
def init(config: Path | None, salesforce: bool) -> None:
    """Write afaudit.toml and editable copies of the notebooks."""
    written = afaudit.init(config=config or "afaudit.toml", salesforce=salesforce)
    for path, is_written in written.items():
        click.echo(f"wrote {path}" if is_written else f"kept {path}, which exists already")
    if salesforce:
        say("Nothing was deployed. In salesforce/, run: sf project deploy start --target-org ALIAS")


COMMANDS = (demo, init)
