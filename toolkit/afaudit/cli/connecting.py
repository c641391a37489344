"""Commands that talk to an org."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from textwrap import fill, indent

import click
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskID, TextColumn

import afaudit
from afaudit.cli.options import json_option, org_option, say, with_store
from afaudit.present.plain import grid, printable
from afaudit.serialise import jsonable, to_json


@click.command()
@org_option
@click.option(
    "--since", metavar="WHEN", help="Read from this date or ISO time, even if read before."
)
@click.option("--dry-run", is_flag=True, help="Print the queries and send nothing.")
@with_store
def sync(store: afaudit.Store, org: str | None, since: str | None, dry_run: bool) -> int:
    """Pull what is new from the org."""
    if dry_run:
        for source, statements in store.sync_queries(since=since).items():
            click.echo("\n".join([f"-- {source}", *statements, ""]))
        say("Nothing was sent. A sync checks these names first, and cuts long spans into windows.")
        return 0
    with _progress_bars() as progress:
        synced = store.sync(org=org, since=since, progress=progress)
    rows = [
        (source.source, source.status, source.rows_read, source.rows_added)
        for source in synced.sources
    ]
    click.echo(grid(("Source", "Status", "Rows read", "New"), rows))
    click.echo(
        f"\n{synced.calls:,} API calls made, {sum(row[2] for row in rows):,} rows read."
        + _usage(synced.api_usage)
    )
    say(
        _grouped(
            (source.source, source.detail)
            for source in synced.sources
            if source.status != "unavailable"
        )
    )
    if any(source.status == "unavailable" for source in synced.sources):
        say("`afaudit doctor` says what would make each unavailable source readable.")
    if synced.failed:
        say(f"Error: {len(synced.failed)} of the sources failed. The next sync goes on from here.")
    return 2 if synced.failed else 0


@click.command()
@org_option
@json_option
@with_store
def doctor(store: afaudit.Store, org: str | None, as_json: bool) -> int:
    """Check the login and each source, and say what to fix.

    The JSON holds schemas and counts and no customer data, to attach to a bug report.
    """
    found = store.doctor(org=org)
    if as_json:
        click.echo(to_json(found.bundle()))
    else:
        identity = found.identity
        about = filter(None, (identity.name, identity.org_id, identity.is_sandbox and "a sandbox"))
        click.echo(
            printable(
                f"Logged in by {found.login} to {', '.join(map(str, about))}."
                f"{_usage(found.api_usage)}\n"
            )
        )
        rows = [
            (source.source, source.status, source.rows, source.newest_at, source.api_name)
            for source in found.sources
        ]
        click.echo(grid(("Source", "Status", "Rows", "Newest", "Read from"), jsonable(rows)))
        click.echo(
            _grouped(
                (source.source, " ".join(filter(None, (source.error, source.remedy))))
                for source in found.sources
            )
        )
    say("Ready to sync." if found.is_ready else "Error: a sync would fail. Fix the sources above.")
    return 0 if found.is_ready else 2


def _usage(usage: tuple[int, int] | None) -> str:
    return f" The org has used {usage[0]:,} of its {usage[1]:,} daily API calls." if usage else ""


def _grouped(advice: Iterable[tuple[str, str]]) -> str:
    """Each piece of advice once, under the sources that it applies to."""
    sources = defaultdict(list)
    for source, text in advice:
        sources[text].append(source)
    return printable(
        "".join(
            f"\n{fill(', '.join(names), 100)}:\n{indent(fill(text, 98), '  ')}\n"
            for text, names in sources.items()
            if text
        )
    )


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, float, int], None]]:

    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[rows]:,} rows"),
    )
    tasks: dict[str, TaskID] = {}
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bars:

        def update(source: str, done: float, rows: int) -> None:
            if source not in tasks:
                tasks[source] = bars.add_task(source, total=1, rows=0)
            bars.update(tasks[source], completed=done, rows=rows, visible=done < 1)

        yield update


COMMANDS = (doctor, sync)
