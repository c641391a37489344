"""Commands on problems, and the metrics."""

from pathlib import Path
from typing import Any

import click

import afaudit
from afaudit.cli.options import FILE, json_option, on_option, say, with_store, with_window


@click.command()
@with_window
@json_option
@with_store
def problems(store: afaudit.Store, as_json: bool, **options: Any) -> None:
    """List what is wrong: a cause a line, worst first."""
    found = store.problems(**options)
    click.echo(found.to_json() if as_json else repr(found))


@click.command()
@click.argument("problem_id")
@click.argument("text")
@click.option(
    "--accept-until", metavar="DATE", help="Announce it no more until then, unless it doubles."
)
@with_store
def note(store: afaudit.Store, problem_id: str, text: str, accept_until: str | None) -> None:
    """Record a problem's real cause, or a decision."""
    store.note(problem_id, text, accept_until=accept_until)
    say(f"Noted, and accepted until {accept_until}." if accept_until else "Noted.")


@click.command()
@click.argument("problem_id")
@click.option("--out", type=FILE, help="The YAML file to write.  [default: print it]")
@click.option("--cases", default=5, show_default=True, help="The most cases.")
@click.option(
    "--mask/--no-mask", default=True, help="Mask addresses, numbers and ids.  [default: mask]"
)
@on_option
@with_window
@with_store
def tests(store: afaudit.Store, problem_id: str, out: Path | None, **options: Any) -> None:
    """Turn a problem's conversations into a spec for `sf agent test create`."""
    text = store.tests(problem_id, out, **options)
    click.echo(out or text)
    caught = (
        "Masking misses names, streets and numbers in words"
        if options["mask"]
        else "It is not masked"
    )
    say(f"The spec holds customers' words. {caught}, so read it before you share it.")


@click.command()
@click.option("--out", type=FILE, help="Replace this file in one step.  [default: print]")
@with_window
@with_store
def metrics(store: afaudit.Store, out: Path | None, **options: Any) -> None:
    """Print the indicators in Prometheus's text format."""
    text = store.metrics(**options)
    if out:
        # The collector must never read half a file, and it reads only those that end in .prom.
        draft = out.with_name(f".{out.name}.draft")
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(out)
    else:
        click.echo(text, nl=False)


COMMANDS = (problems, note, tests, metrics)
