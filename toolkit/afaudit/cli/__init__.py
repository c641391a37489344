"""The command line: a thin client of `afaudit.api`. Data goes to stdout, messages to stderr."""

import gc
import sys
import traceback

import click

from afaudit import __version__, progress
from afaudit.cli import (
    auditing,
    connecting,
    grounding,
    importing,
    maintenance,
    on_call,
    reading,
    starting,
)
from afaudit.cli.options import say
from afaudit.errors import AfauditError
from afaudit.present.plain import printable
from afaudit.scratch import remove_abandoned, removing_on_termination
from afaudit.startup import speed_up_start

COULD_NOT_RUN = 2


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="afaudit")
def cli() -> None:
    """Audit the reliability of Salesforce Agentforce agents. Start with `afaudit demo`."""


for _module in (
    starting,
    importing,
    connecting,
    auditing,
    on_call,
    grounding,
    reading,
    maintenance,
):
    for _command in _module.COMMANDS:
        cli.add_command(_command)


def run(arguments: list[str] | None = None) -> int:
    """The exit code. 1 means a breach, so no failure may ever end with it."""
    try:
        return int(cli.main(arguments, prog_name="afaudit", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        say("Stopped.")
    except (AfauditError, OSError) as error:
        say(f"Error: {error}")
    except SystemExit:
        pass  # click's way to end when the reader of stdout has gone
    except Exception:
        say(f"{traceback.format_exc()}This is a bug in afaudit. Please report it.")
    return COULD_NOT_RUN


def _show_step(words: str | None) -> None:
    """On one line, which is erased when the work is done."""
    click.echo(f"\r\x1b[K{printable(f'{words}…') if words else ''}", err=True, nl=False)


def main() -> None:
    speed_up_start()
    remove_abandoned()
    if sys.stderr.isatty():
        progress.listeners.append(_show_step)
    with removing_on_termination():
        code = run()
    gc.freeze()
    sys.exit(code)
