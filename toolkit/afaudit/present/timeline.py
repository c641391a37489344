"""Incidents on one time axis with what else went wrong or changed."""

import altair as alt
import polars as pl

from afaudit.audits.core.charts import BLUE, RED, WIDTH, Chart, clock, days_axis, marks
from afaudit.audits.core.scope import Scope
from afaudit.present import svg
from afaudit.words import when

SLOTS, MOST_INCIDENTS = 150, 600
LANES = [
    "Incidents",
    "Releases",
    "Breaker changes",
    "Limit breaches",
    "Async failures",
    "Event gaps",
]


def draw(incidents: pl.DataFrame, happenings: pl.DataFrame, scope: Scope) -> str:
    return svg.draw(lambda: _chart(incidents, happenings, scope))


def _chart(
    incidents: pl.DataFrame, happenings: pl.DataFrame, scope: Scope
) -> tuple[Chart, str] | None:
    at = pl.col("happened_at")
    slots = (
        happenings.filter(at >= scope.since)
        .group_by(
            "lane",
            at.dt.truncate((scope.until - scope.since) / SLOTS).alias("slot"),
            maintain_order=True,
        )
        .agg(at.min(), pl.col("times").sum(), pl.col("name").first())
    )
    points = [
        {
            "lane": lane,
            "at": clock(moment, scope.zone),
            "times": times,
            "tip": f"{lane} from {when(moment, scope.zone)}: {times:,}, first {name}",
        }
        for lane, _, moment, times, name in slots.iter_rows()
    ]
    bands = [
        {
            "lane": LANES[0],
            "at": clock(row["started_at"], scope.zone),
            "to": clock(row["until"], scope.zone),
            "tip": (
                f"{row['agent']} from {when(row['started_at'], scope.zone)}, {row['lasted']}: "
                f"{row['reason']}"
            ),
        }
        for row in incidents.tail(MOST_INCIDENTS).to_dicts()
    ]
    if not points and not bands:
        return None
    x = days_axis(7, clock(scope.since, scope.zone), clock(scope.until, scope.zone))
    y = alt.Y("lane:N", title=None, sort=LANES, axis=alt.Axis(grid=True))
    size = alt.Size("times:Q", legend=None, scale=alt.Scale(range=[25, 160], zero=False))
    chart = alt.layer(
        marks(bands)
        .mark_rect(fill=RED, stroke=RED, opacity=0.15, clip=True, aria=False)
        .encode(x, x2="to:T"),
        marks(bands).mark_bar(fill=RED, stroke=RED, height=14, clip=True).encode(x, y, x2="to:T"),
        marks(points).mark_point(filled=True, color=BLUE, opacity=0.7).encode(x, y, size),
    )
    caption = (
        "Bars are incidents. A larger dot is more at once. What comes together need not share a "
        "cause."
    )
    return chart.properties(width=WIDTH - 60, height=alt.Step(26)), caption
