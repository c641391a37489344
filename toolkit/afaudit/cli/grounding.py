"""`afaudit grounding`: score, sample and label."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import click

import afaudit
from afaudit.cli.options import FILE, say, with_store, with_window
from afaudit.present.plain import printable


@click.group()
def grounding() -> None:
    """Screen responses, and have people judge a sample."""


@grounding.command()
@click.argument("file", type=FILE, required=False)
@click.option(
    "--nli", metavar="MODEL", help="Also ask this NLI model, by name or folder, about the riskiest."
)
@with_store
def score(store: afaudit.Store, file: Path | None, nli: str | None) -> None:
    """Score the store's new responses, or those in a JSON Lines FILE."""
    if file:
        click.echo(
            "".join(f"{json.dumps(row)}\n" for row in store.grounding.score_file(file, nli)),
            nl=False,
        )
        return
    scored = store.grounding.score(nli)
    second = f" {scored.by_scorer:,} got a second opinion." if scored.by_scorer else ""
    click.echo(f"Scored {scored.responses:,} responses and flagged {scored.flagged:,}.{second}")


@grounding.command()
@with_window
@click.option(
    "--size", type=int, help="How many to draw.  [default: what a verdict is likely to take]"
)
@click.option("--seed", type=int, help="For the store's first draw.  [default: 0]")
@click.option("--redraw", is_flag=True, help="Replace an unfinished draw. Its labels are kept.")
@click.option(
    "--second-opinion",
    is_flag=True,
    help="Draw nothing, and write a blank sheet of the newest round.",
)
@click.option("--out", type=FILE, help="The sheet, .xlsx or .csv.  [default: review-N.xlsx]")
@with_store
def sample(store: afaudit.Store, out: Path | None, **options: Any) -> None:
    """Draw responses to label, and write them to a spreadsheet."""
    out = out or next(path for n in count(1) if not (path := Path(f"review-{n}.xlsx")).exists())
    if options.pop("second_opinion"):
        click.echo(store.grounding.write_sheet(out, second_opinion=True))
        say(f"Once it is filled in, run `afaudit grounding label {out} --reviewer NAME`.")
        return
    drawn = store.grounding.sample(out, **options)
    say(drawn.outlook)
    state = (
        "has" if drawn.is_new else "is unfinished, so nothing new was drawn (see --redraw). It has"
    )
    say(
        f"Round {drawn.draw} {state} {drawn.to_label:,} responses to label, and counts once all "
        "have a label."
    )
    say(
        f"Fill in the sheet and run `afaudit grounding label {out}`, or open "
        "notebooks/review.ipynb."
    )
    click.echo(drawn.sheet)


@grounding.command()
@click.argument("file", type=FILE)
@click.option(
    "--reviewer",
    metavar="NAME",
    help="Whose labels they are.  [default: the sheet's name, or your login]",
)
@with_store
def label(store: afaudit.Store, file: Path, reviewer: str | None) -> None:
    """Read labels back from a spreadsheet."""
    labelled = store.grounding.label(file, reviewer)
    whose = printable(", ".join(labelled.reviewers))
    click.echo(f"Saved {labelled.saved:,} new or changed labels, as {whose}.")
    left = labelled.still_to_label
    say(
        f"The round needs {left:,} more before it counts."
        if left
        else "Next: afaudit check grounding"
    )


COMMANDS = (grounding,)
