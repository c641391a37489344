"""Commands that give verdicts."""

from typing import Any

import click

import afaudit
from afaudit.cli.options import (
    json_option,
    org_option,
    out_option,
    say,
    strict_option,
    with_scope,
    with_store,
)
lazy from afaudit.report.notebooks import BUILT_IN, JOIN_TAG
lazy from afaudit.report.writing import Report

EXIT_CODES = "Exit codes: 0 no breach, 1 breach, 2 could not run, 3 no breach but data is missing."


@click.command(epilog=EXIT_CODES)
@with_scope
@json_option
@with_store
def check(
    store: afaudit.Store, audits: tuple[str, ...], strict: bool, as_json: bool, **options: Any
) -> int:
    """Print the verdicts, figures and findings."""
    results = store.check(*audits, **options)
    click.echo(results.to_json() if as_json else repr(results))
    return results.exit_code(strict=strict)


@click.command(epilog=EXIT_CODES)
@with_scope
@click.option(
    "--final", is_flag=True, help="With --month: keep its figures, to compare with later."
)
@out_option
@with_store
def report(store: afaudit.Store, audits: tuple[str, ...], strict: bool, **options: Any) -> int:
    """Run the notebooks and write one HTML file."""
    return _finish(store.report(*audits, **options), strict)


@click.command(epilog=EXIT_CODES)
@org_option
@click.option("--sync/--no-sync", default=True, help="Pull from the org first.  [default: sync]")
@click.option("--report/--no-report", default=True, help="Write a report too.  [default: report]")
@strict_option
@out_option
@with_store
def run(store: afaudit.Store, strict: bool, **options: Any) -> int:
    """For a schedule: sync, write a dated report, and announce what changed."""
    return _finish(store.run(**options), strict)


@click.command(epilog="Exit codes: 0 keep, 1 roll back, 2 could not run, 3 wait.")
@click.argument("agent")
@click.argument("old", required=False)
@click.argument("new", required=False)
@json_option
@with_store
def compare(
    store: afaudit.Store, agent: str, old: str | None, new: str | None, as_json: bool
) -> int:
    """Decide on a release: keep, roll_back or wait.

    OLD and NEW are versions of AGENT, or two files or folders of test results. By default they are
    the newest version and the one that it replaced.
    """
    comparison = store.compare(agent, old, new)
    click.echo(comparison.to_json() if as_json else repr(comparison))
    return comparison.exit_code()


@click.command()
@click.argument("month", metavar="YYYY-MM")
@click.option("--reason", required=True, help="Why, which each later report shows.")
@with_store
def reopen(store: afaudit.Store, month: str, reason: str) -> None:
    """Take back the closing of a month, on the record."""
    store.reopen(month, reason)
    say(f"{month} is open again.")


def _finish(written: Report, strict: bool) -> int:
    for line in (*written.overview.news, *(f"Error: {error}" for error in written.errors)):
        say(line)
    if written.notebooks:
        names = (file.name if file.parent == BUILT_IN else str(file) for file in written.notebooks)
        say(f"Ran {', '.join(names)}.")
    if written.left_out:
        names = (str(file) for file in written.left_out)
        say(f"Left out {', '.join(names)}. To add one, give any of its cells the tag `{JOIN_TAG}`.")
    say(f"Verdict: {written.verdict}")
    if written.path:
        click.echo(written.path)
    return written.exit_code(strict=strict)


COMMANDS = (check, compare, report, run, reopen)
