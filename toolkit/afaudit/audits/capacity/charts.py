"""The charts of the capacity audit."""

import altair as alt
import polars as pl

from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core.charts import (
    BLUE,
    MAX_POINTS,
    WIDTH,
    Bars,
    Chart,
    Drawing,
    clock,
    days_axis,
    marks,
)
from afaudit.audits.core.result import AuditResult
from afaudit.words import when


def async_use(result: AuditResult) -> tuple[Chart, str] | None:
    hours, zone = result.tables["async_use"], result.scope.zone
    if hours.is_empty():
        return None
    step = -(-len(hours) // MAX_POINTS)
    peaks = hours.group_by(pl.int_range(pl.len()).alias("part") // step, maintain_order=True).max()
    rows = [
        {
            "at": clock(at, zone),
            "used": used,
            "tip": f"{when(at, zone)}: {used:,} executions",
        }
        for at, used in peaks["ended_at", "executions"].iter_rows()
    ]
    base = marks(rows).encode(
        days_axis(6),
        alt.Y("used:Q", title="Executions", axis=alt.Axis(tickCount=4)),
    )
    chart = base.mark_line(color=BLUE, aria=False) + base.mark_point(opacity=0, size=60)
    caption = "Async executions in the 24 hours to each moment, estimated from the jobs."
    return chart.properties(width=WIDTH, height=130), caption


CHARTS: dict[str, Drawing] = {
    "async_use": async_use,
    "failures": Bars(
        "job_failures", ("class_name", "cause"), "jobs", "Jobs", "Jobs that did not succeed."
    ),
    "headroom": Bars(
        "headroom",
        ("entry_point", "limit_name"),
        "peak_share",
        "Share of the limit",
        "Peak use of each governor limit.",
        limit=lambda result: result.scope.settings.section("capacity", Capacity).breach_at,
    ),
}
