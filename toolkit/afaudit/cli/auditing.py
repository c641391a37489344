"""Commands that give verdicts."""

from pathlib import Path
from typing import Any

import click

import afaudit
from afaudit.cli.options import json_option, out_option, say, with_scope, with_store

EXIT_CODES = "Exit codes: 0 no breach, 1 breach, 2 could not run, 3 no breach but data is missing."


@click.command(epilog=EXIT_CODES)
@with_scope
@json_option
@with_store
def check(
    store: "afaudit.Store", audits: tuple[str, ...], strict: bool, as_json: bool, **options: Any
) -> int:
    """Print the verdicts, figures and findings."""
    results = store.check(*audits, **options)
    click.echo(results.to_json() if as_json else repr(results))
    return results.exit_code(strict=strict)


@click.command(epilog=EXIT_CODES)
@with_scope
@out_option
@with_store
def report(
    store: "afaudit.Store", audits: tuple[str, ...], strict: bool, out: Path, **options: Any
) -> int:
    """Run the notebooks and write one HTML file."""
    written = store.report(*audits, out=out, **options)
    say(f"Verdict: {written.verdict}")
    click.echo(written.path)
    return written.exit_code(strict=strict)


COMMANDS = (check, report)
