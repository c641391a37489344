"""What came with an incident: the things that happened clearly more than usual then."""

from datetime import timedelta

import numpy as np
import polars as pl

from afaudit.audits import events
from afaudit.audits.core import Inquiry
from afaudit.database import query
from afaudit.stats.families import COUNT

DAY = timedelta(days=1)
# Clearly more is this many times as often, and this many standard deviations.
TIMES, SURPRISE = 3, 3


def came_with(inquiry: Inquiry, spans: pl.DataFrame) -> pl.DataFrame:
    """One row for each span's `agent` and `started_at`, and each thing that stood out in it."""
    scope = inquiry.scope
    ends = spans.select("agent", "started_at", pl.col("ended_at").fill_null(scope.until))
    found = inquiry.database.frame(
        query("audits/overview/came_with"), **inquiry.of(events.AUDIT).bound(spans=ends.to_dicts())
    )
    # The other days that the counts are from.
    first = min(
        (own.first_at for own in scope.loaded.values() if own.first_at), default=scope.since
    )
    days = max((scope.until - max(first, scope.since - 28 * DAY)) / DAY - 1, 1)
    share_of_day = pl.col("seconds") / DAY.total_seconds()
    usual = pl.max_horizontal(pl.col("elsewhere") * share_of_day, "at_like_hours") / days
    found = found.with_columns(usual=usual)
    times, expected = (found[name].cast(pl.Float64).to_numpy() for name in ("times", "usual"))
    is_surprise = (times >= TIMES * expected) & (
        COUNT.surprise(times, expected, np.zeros(len(times))) >= SURPRISE
    )
    stands_out = (
        (pl.col("lane") == "Releases") | (pl.col("elsewhere") == 0) | pl.Series(is_surprise)
    )
    return found.filter(stands_out).drop("seconds", "elsewhere", "at_like_hours")
