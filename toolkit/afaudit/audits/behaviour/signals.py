"""The signals that conversations carry. Each gives items with a `value`, in time order."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from afaudit.audits.behaviour.history import History
from afaudit.stats.families import MEAN, SHARE, Family

# A stock reply opens at least this many conversations, most of which asked different things.
STOCK_USES = 5
# Below this spread in the log of the wait, replies are too even for small changes to matter.
LEAST_WAIT_SPREAD = 0.25


@dataclass(frozen=True)
class Signal:
    name: str
    # What an agent with a shift does, and what happened in a conversation that shows it.
    change: str
    event: str
    items: Callable[[History], pl.DataFrame]
    family: Family = SHARE
    # The columns that name an item's group. Each group has a usual level of its own.
    group: tuple[str, ...] = ("topic",)


def _flagged(items: pl.DataFrame, column: str) -> pl.DataFrame:
    return items.drop_nulls(column).with_columns(value=pl.col(column).cast(pl.Float64), weight=1.0)


def _action_flags(history: History, rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """A conversation's actions go wrong together, so they share the weight of one item."""
    items = _flagged(history.with_each(rows), column)
    return items.with_columns(weight=1 / pl.len().over("conversation"))


def _flag(column: str) -> Callable[[History], pl.DataFrame]:
    return lambda history: _flagged(history.conversations, column)


def is_stock_reply() -> pl.Expr:
    """One bare reply to all sorts of requests is a refusal, in whatever language."""
    reply = "bare_reply_print"
    uses = pl.len().over(reply)
    is_stock = (
        pl.col(reply).is_not_null()
        & (uses >= STOCK_USES)
        & (pl.col("opening_print").n_unique().over(reply) >= (uses / 2).clip(3, STOCK_USES))
        # An answer from a list of common questions belongs to one topic.
        & (
            pl.col("topic").n_unique().over(reply)
            >= pl.col("topic").drop_nulls().n_unique().clip(1, 2)
        )
    )
    is_unnoticed = is_stock & ~pl.col("is_refused")
    return pl.when(pl.col("is_repeating").is_not_null()).then(is_unnoticed).alias("is_stock")


def _waits(history: History) -> pl.DataFrame:
    """The value is the mean log wait, less what is due to how many turns called an action."""
    items = history.conversations.drop_nulls("log_wait")
    # Two neighbours of one topic share their level, so their difference shows the noise alone.
    steps = items.select(
        pl.col("log_wait", "action_share").diff().over("topic"),
        inverse=(1 / pl.col("timed_turns") + 1 / pl.col("timed_turns").shift()).over("topic"),
    ).drop_nulls()
    wait, action, inverse = (column.to_numpy() for column in steps)
    slope = (wait * action).sum() / ((action**2).sum() + 1)
    # A part of the noise is the conversation's own, and a part averages out over its turns.
    terms = np.stack([np.full(len(wait), 2), inverse], axis=1)
    fixed, per_turn = np.linalg.lstsq(terms, (wait - slope * action) ** 2)[0].clip(0).tolist()
    variance = (fixed + per_turn / pl.col("timed_turns")).clip(LEAST_WAIT_SPREAD**2)
    value = pl.col("log_wait") - slope * pl.col("action_share")
    return items.with_columns(value=value, weight=1 / variance)


LATENCY = Signal("latency", "replies more slowly", "were slow", _waits, MEAN)
SIGNALS = (
    LATENCY,
    Signal("refusals", "refuses more requests", "had a refusal", _flag("is_refused")),
    Signal(
        "refusals",
        "gives one stock reply to different requests",
        "opened with a stock reply and no action",
        lambda history: _flagged(history.conversations.with_columns(is_stock_reply()), "is_stock"),
    ),
    Signal("repeats", "goes round in circles more", "had a repeat", _flag("is_repeating")),
    Signal(
        "actions",
        "skips an action that it usually calls",
        "went without it",
        lambda history: _action_flags(history, history.action_use, "is_missing"),
        group=("topic", "action"),
    ),
    Signal(
        "actions",
        "gets more empty results from its actions",
        "had an empty result",
        lambda history: _action_flags(history, history.action_results, "is_empty"),
    ),
    Signal("handoffs", "hands more people over", "went to a person", _flag("is_handed_off")),
    Signal(
        "ungrounded",
        "has more replies flagged as ungrounded",
        "had a flagged reply",
        _flag("is_ungrounded"),
    ),
)
