"""Each signal's level by agent and day, for the charts and the JSON."""

import polars as pl

from afaudit.audits.behaviour.history import History
from afaudit.audits.core.scope import Scope


def daily_levels(known: dict[str, History], sessions: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    in_window = pl.col("started_at").is_between(scope.since, scope.until, closed="left")
    day = pl.col("started_at").dt.convert_time_zone(scope.zone.key).dt.date().alias("day")
    levels = {
        "latency": pl.col("log_wait").median().exp(),
        "refusals": pl.col("is_refused").mean(),
        "repeats": pl.col("is_repeating").mean(),
        "actions": pl.col("lacks_result").mean(),
        "handoffs": pl.col("is_handed_off").mean(),
        "ungrounded": pl.col("is_ungrounded").mean(),
    }
    is_audited = pl.col("agent") == (scope.options.agent or pl.col("agent"))
    table = (
        sessions.filter(in_window, is_audited)
        .group_by("agent", day)
        .agg(traffic=pl.len().cast(pl.Int64))
    )
    if not known:
        return table.with_columns(**dict.fromkeys(levels, pl.lit(None, pl.Float64))).sort(
            "agent", "day"
        )
    shown = pl.concat(
        own.only(in_window).without_failures().with_results() for own in known.values()
    )
    daily = shown.group_by("agent", day).agg(**levels)
    return table.join(daily, on=["agent", "day"], how="left").sort("agent", "day")
