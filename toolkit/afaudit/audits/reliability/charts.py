"""The charts of the reliability audit."""

from datetime import UTC, datetime, time, timedelta

import altair as alt
import polars as pl

from afaudit.audits.core.charts import (
    BLUE,
    GREY,
    INK,
    MAX_BARS,
    RED,
    WIDTH,
    Bars,
    Chart,
    Drawing,
    bars,
    clock,
    days_axis,
    marks,
    shown,
)
from afaudit.audits.core.result import AuditResult
from afaudit.words import duration, percent, target_percent, when

MAX_PANELS = 6
MAX_DAYS = 100


def daily_success(result: AuditResult) -> tuple[Chart, str] | None:
    daily = result.tables["daily"]
    if daily.is_empty():
        return None
    days = 1 if daily["day"].n_unique() <= MAX_DAYS else 7
    periods = (
        daily.group_by("agent", pl.col("day").dt.truncate("1d" if days == 1 else "1w"))
        .agg(pl.col("successes", "judged").sum(), pl.col("is_provisional").any())
        .sort("day")
    )
    first, last = (datetime.combine(periods["day"][end], time(), UTC) for end in (0, -1))
    x = days_axis(periods["day"].n_unique(), first, last + timedelta(days))
    agents = result.tables["error_budgets"].sort("burn_rate", descending=True)["agent"]
    floor = min(periods["successes"] / periods["judged"])
    panels = [
        _success_panel(result, agent, periods.filter(agent=agent), days, x, floor)
        for agent in agents[:MAX_PANELS]
    ]
    caption = (
        f"Conversation success by {'day' if days == 1 else 'week'}. The dashed line is the "
        "target, shaded bands are incidents, and hollow points are provisional."
    )
    return alt.vconcat(*panels), caption + shown(MAX_PANELS, len(agents), "agents")


def _success_panel(
    result: AuditResult,
    agent: str,
    periods: pl.DataFrame,
    days: int,
    x: alt.X,
    floor: float,
) -> Chart:
    zone, target = result.scope.zone, result.scope.settings.targets(agent).success_target
    points = [
        {
            "at": datetime.combine(row["day"], time(), UTC) + timedelta(days) / 2,
            "rate": (rate := row["successes"] / row["judged"]),
            "fill": "white" if row["is_provisional"] else BLUE,
            "tip": f"{row['day']}: {percent(rate)}, {row['successes']:,} of {row['judged']:,}",
        }
        for row in periods.to_dicts()
    ]
    bands = [
        {
            "at": clock(row["started_at"], zone),
            "to": clock(row["ended_at"] or row["last_failed_at"], zone),
            "tip": f"Incident from {when(row['started_at'], zone)}: {row['reason']}",
        }
        for row in result.tables["incidents"].filter(agent=agent).head(200).to_dicts()
    ]
    y = alt.Y(
        "rate:Q",
        title=None,
        scale=alt.Scale(domain=[max(0, min(floor, target) - 0.03), 1], nice=False),
        axis=alt.Axis(format="%", tickCount=4, minExtent=38),
    )
    goal = [{"rate": target, "tip": f"Target: {target_percent(target)}"}]
    return alt.layer(
        marks(bands).mark_rect(fill=RED, stroke=RED, opacity=0.25, clip=True).encode(x, x2="to:T"),
        marks(goal).mark_rule(strokeDash=[5, 4], color=GREY).encode(y),
        marks(points).mark_line(color=BLUE, aria=False).encode(x, y),
        marks(points)
        .mark_point(color=BLUE, opacity=1, size=40)
        .encode(x, y, fill=alt.Fill("fill:N", scale=None)),
    ).properties(title=agent, width=WIDTH, height=110)


def error_budget(result: AuditResult) -> tuple[Chart, str] | None:
    budgets = result.tables["error_budgets"].sort("burn_rate", descending=True)
    rows = [
        (row["agent"], row["burn_rate"], f"{row['failed']:,} failed, {row['allowed']:,} allowed")
        for row in budgets.to_dicts()
    ]
    if not rows:
        return None
    caption = "The share of each agent's error budget that was spent. The dashed line is all of it."
    line = marks([{"size": 1, "tip": "The whole budget"}]).mark_rule(strokeDash=[5, 4], color=INK)
    chart = bars(rows, "Error budget spent", "%", limit=1) + line.encode(x="size:Q")
    return chart, caption + shown(MAX_BARS, len(rows), "agents")


def latency(result: AuditResult) -> tuple[Chart, str] | None:
    agents = result.tables["latency"].sort("p95_seconds", descending=True)
    points = [
        {
            "agent": row["agent"],
            "rank": rank,
            "seconds": max(row[f"{rank}_seconds"], 0.1),
            "tip": f"{row['agent']}, {rank}: {duration(row[f'{rank}_seconds'])}",
        }
        for row in agents.head(MAX_BARS).to_dicts()
        for rank in ("p50", "p95", "p99")
        if row[f"{rank}_seconds"] is not None
    ]
    if not points:
        return None
    base = marks(points).encode(
        alt.X("seconds:Q", title="Seconds (log scale)", scale=alt.Scale(type="log", padding=20)),
        alt.Y("agent:N", title=None, sort=None),
    )
    chart = base.mark_line(color=GREY, aria=False).encode(detail="agent:N") + base.mark_point(
        filled=True, color=BLUE, size=90, opacity=1
    ).encode(shape="rank:N")
    caption = "How long users waited for the first reply." + shown(MAX_BARS, len(agents), "agents")
    return chart.properties(width=WIDTH - 100, height=alt.Step(28)), caption


CHARTS: dict[str, Drawing] = {
    "daily_success": daily_success,
    "error_budget": error_budget,
    "failure_modes": Bars(
        "failure_modes", ("reason",), "failed_turns", "Failed turns", "Failed turns by reason."
    ),
    "latency": latency,
}
