"""The charts of the grounding audit."""

from datetime import UTC, datetime, time

import altair as alt

from afaudit.audits.core.charts import (
    BLUE,
    INK,
    MAX_BARS,
    WIDTH,
    Bars,
    Chart,
    Drawing,
    days_axis,
    marks,
    shown,
)
from afaudit.audits.core.result import AuditResult, distinct
from afaudit.words import percent, target_percent


def accuracy(result: AuditResult) -> tuple[Chart, str] | None:
    measured = [
        figure
        for figure in distinct(result.indicators)
        if figure.name == "grounding_accuracy" and figure.value is not None
    ]
    rows = [
        {
            "agent": figure.agent or "All agents",
            "value": figure.value,
            "low": figure.low,
            "high": figure.high,
            "target": figure.target,
            "tip": f"{percent(figure.value or 0)}, from {percent(figure.low or 0)} to "
            f"{percent(figure.high or 0)}; target {target_percent(figure.target or 0)}",
        }
        for figure in sorted(measured, key=lambda figure: (figure.agent is not None, figure.value))[
            :MAX_BARS
        ]
    ]
    if not rows:
        return None
    base = marks(rows).encode(alt.Y("agent:N", title=None, sort=None))
    x = alt.X(
        "low:Q",
        title="Grounded",
        scale=alt.Scale(zero=False),
        axis=alt.Axis(format="%", tickCount=6),
    )
    chart = alt.layer(
        base.mark_bar(color=BLUE, opacity=0.3, height=10).encode(x, x2="high:Q"),
        base.mark_point(color=BLUE, filled=True, size=90, opacity=1).encode(x="value:Q"),
        base.mark_tick(color=INK, thickness=2, size=24, aria=False).encode(x="target:Q"),
    ).properties(width=WIDTH - 100, height=alt.Step(30))
    caption = "Grounding accuracy by the labels, with its interval. The black tick is the target."
    return chart, caption + shown(MAX_BARS, len(measured), "rows")


def flagged(result: AuditResult) -> tuple[Chart, str] | None:
    rows = [
        {
            "at": datetime.combine(day, time(), UTC),
            "share": flagged / responses,
            "tip": f"{day}: {flagged:,} of {responses:,} flagged",
        }
        for day, responses, flagged in result.tables["daily"].tail(900).iter_rows()
    ]
    if not rows:
        return None
    base = marks(rows).encode(
        days_axis(len(rows), padding=10),
        alt.Y("share:Q", title=None, axis=alt.Axis(format=".1%", tickCount=4)),
    )
    chart = base.mark_line(color=BLUE, aria=False) + base.mark_point(
        color=BLUE, filled=True, opacity=1
    )
    caption = (
        "The share of factual responses that the detector flagged, by day. A flag is not an error."
    )
    return chart.properties(width=WIDTH, height=130), caption


CHARTS: dict[str, Drawing] = {
    "accuracy": accuracy,
    "flagged": flagged,
    "reasons": Bars(
        "reasons", ("reason",), "responses", "Responses", "Suspect responses by reason."
    ),
}
