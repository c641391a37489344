"""What the commands share."""

from collections.abc import Callable
from functools import reduce, wraps
from pathlib import Path
from typing import Any

import click

import afaudit
from afaudit.present.plain import printable

type Command = Callable[..., Any]

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
config_option = click.option("--config", type=FILE, help="The settings.  [default: afaudit.toml]")
org_option = click.option(
    "--org", metavar="ALIAS", help="A Salesforce CLI login. By default the SF_ variables are used."
)
strict_option = click.option(
    "--strict", is_flag=True, help="Exit with 3 unless every audit passes."
)
on_option = click.option(
    "--on", metavar="WHEN", help="The problem's occurrence that began nearest to this."
)
out_option = click.option(
    "--out", type=FOLDER, default="reports", show_default=True, help="Where the report goes."
)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def with_store(command: Command) -> Command:
    """Add --store and --config, and pass the command the store that they name."""

    @click.option(
        "--store", type=FILE, default="afaudit.duckdb", show_default=True, help="The store."
    )
    @config_option
    @wraps(command)
    def opened(store: Path, config: Path | None, **others: Any) -> Any:
        return command(afaudit.open(store, config), **others)

    return opened


def options(*parts: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(parts), command)


with_window = options(
    click.option(
        "--since",
        metavar="WHEN",
        help="The window's start: a date, an ISO time, or 7d before its end.",
    ),
    click.option("--until", metavar="WHEN", help="Its end, which is left out."),
    click.option("--month", metavar="YYYY-MM", help="A calendar month, in place of those two."),
    click.option("--agent", metavar="NAME", help="Only this agent, by API name."),
    click.option("--include-test", is_flag=True, help="Take Builder and test traffic too."),
)
with_scope = options(
    click.argument("audits", nargs=-1, metavar="[AUDIT]..."),
    with_window,
    click.option("--include-text", is_flag=True, help="Show raw text, which may be personal."),
    strict_option,
)
