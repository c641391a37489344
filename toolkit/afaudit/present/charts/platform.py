"""The charts of the audits of the platform."""

import altair as alt
import polars as pl

from afaudit.audits.result import AuditResult
from afaudit.present.charts.bars import Bars
from afaudit.present.charts.svg import BLUE, WIDTH, Chart, Drawing, clock, days_axis, marks
from afaudit.words import duration, when

MAX_POINTS = 200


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


CHARTS: dict[str, dict[str, Drawing]] = {
    "trust": {
        "tokens": Bars(
            "tokens",
            ("agent", "model"),
            "prompt_tokens",
            "Prompt tokens",
            "Prompt tokens by agent and model.",
        ),
    },
    "skew": {
        "distribution": Bars(
            "distribution",
            ("children",),
            "parents",
            "Parents",
            "Parents over the context cap, by their number of children.",
            is_ranked=False,
        ),
    },
    "capacity": {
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
        ),
    },
    "events": {
        "workflows": Bars(
            "workflows",
            ("state", "checkpoint"),
            "workflows",
            "Workflows",
            "Workflows by state and last checkpoint.",
        ),
    },
    "resilience": {
        "tiers": Bars(
            "tiers",
            ("tier",),
            "served_share",
            "Share of requests",
            "What each tier served.",
            is_ranked=False,
        ),
        "concurrency": concurrency,
    },
}
