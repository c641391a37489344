"""The chart of the behaviour audit."""

from datetime import UTC, date, datetime, time, timedelta

import altair as alt
import polars as pl

from afaudit.audits.core.charts import (
    BLUE,
    RED,
    WIDTH,
    Chart,
    Drawing,
    clock,
    days_axis,
    marks,
    shown,
)
from afaudit.audits.core.result import AuditResult
from afaudit.words import duration, number, percent

MAX_PANELS, MAX_DAYS = 6, 120
UNITS = {"traffic": ("sessions", number, ",d"), "latency": ("typical wait", duration, "~g")}


def shifts(result: AuditResult) -> tuple[Chart, str] | None:
    found = result.tables["shifts"].sort(pl.col("ended_at").is_not_null(), -pl.col("conversations"))
    pairs = found.select("agent", "signal").unique(maintain_order=True).rows()
    if not pairs:
        return None
    panels = [_panel(result, agent, signal) for agent, signal in pairs[:MAX_PANELS]]
    caption = "Each signal that shifted, by day. The shaded bands are the shifts."
    return alt.vconcat(*panels), caption + shown(MAX_PANELS, len(pairs), "signals")


def _panel(result: AuditResult, agent: str, signal: str) -> Chart:
    scope = result.scope
    noun, unit, format_ = UNITS.get(signal, ("share of conversations", percent, "%"))
    since = max(scope.since, scope.until - timedelta(MAX_DAYS))
    first, last = (clock(moment, scope.zone).date() for moment in (since, scope.until))
    own = result.tables["signals"].filter(pl.col("day") >= first, agent=agent)
    levels: dict[date, float] = dict(own.select("day", signal).drop_nulls().iter_rows())
    if signal == "traffic":
        levels = dict.fromkeys(pl.date_range(first, last, eager=True), 0) | levels
    points = [
        {"at": datetime.combine(day, time(12), UTC), "level": level, "tip": f"{day}: {unit(level)}"}
        for day, level in levels.items()
    ]
    bands = [
        {
            "at": clock(row["started_at"], scope.zone),
            "to": clock(row["ended_at"] or scope.until, scope.zone),
            "tip": row["levels"],
        }
        for row in result.tables["shifts"].filter(agent=agent, signal=signal).to_dicts()
    ]
    ends = (datetime.combine(day, time(), UTC) for day in (first, last + timedelta(1)))
    x = days_axis((last - first).days + 1, *ends)
    y = alt.Y("level:Q", title=None, axis=alt.Axis(format=format_, tickCount=3, minExtent=38))
    return alt.layer(
        marks(bands).mark_rect(fill=RED, stroke=RED, opacity=0.25, clip=True).encode(x, x2="to:T"),
        marks(points).mark_line(color=BLUE, aria=False).encode(x, y),
        marks(points).mark_point(color=BLUE, filled=True, opacity=1).encode(x, y),
    ).properties(title=f"{agent}, {signal}: {noun}", width=WIDTH, height=100)


CHARTS: dict[str, Drawing] = {"shifts": shifts}
