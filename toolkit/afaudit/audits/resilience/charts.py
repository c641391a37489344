"""The charts of the resilience audit."""

import altair as alt

from afaudit.audits.core.charts import (
    MAX_POINTS,
    WIDTH,
    Bars,
    Chart,
    Drawing,
    marks,
)
from afaudit.audits.core.result import AuditResult
from afaudit.words import duration


def concurrency(result: AuditResult) -> tuple[Chart, str] | None:
    rows = [
        {
            "test": row["test"],
            "at_once": row["concurrent_up_to"],
            "rank": rank,
            "seconds": row[f"{rank}_seconds"],
            "tip": f"{row['test']}, {rank}: {duration(row[f'{rank}_seconds'])}, {row['turns']:,} "
            "turns",
        }
        for row in result.tables["concurrency"].head(MAX_POINTS).to_dicts()
        for rank in ("p95", "p99")
    ]
    if not rows:
        return None
    base = marks(rows).encode(
        alt.X("at_once:O", title="Conversations at once, up to", axis=alt.Axis(labelAngle=0)),
        alt.Y("seconds:Q", title="Seconds", axis=alt.Axis(tickCount=4)),
        color="test:N",
    )
    chart = base.mark_line(aria=False).encode(detail="rank:N") + base.mark_point(
        filled=True, size=70, opacity=1
    ).encode(shape="rank:N")
    return chart.properties(width=WIDTH, height=150), "The wait for a reply as the load rises."


CHARTS: dict[str, Drawing] = {
    "tiers": Bars(
        "tiers",
        ("tier",),
        "served_share",
        "Share of requests",
        "What each tier served.",
        is_ranked=False,
    ),
    "concurrency": concurrency,
}
