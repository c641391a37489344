"""What the audits' charts share: colours, axes and labelled bars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import altair as alt
import polars as pl

from afaudit.audits.core.audit import Column
from afaudit.audits.core.result import AuditResult
from afaudit.serialise import jsonable
from afaudit.words import number, percent

type Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart
# A chart and its caption, or None when there is nothing to draw.
type Drawing = Callable[[AuditResult], tuple[Chart, str] | None]

BLUE, RED, GREY, INK = "#2563a8", "#c0362c", "#6b7480", "#1c2530"
WIDTH = 800
MAX_BARS = 12
MAX_POINTS = 200


def marks(rows: Sequence[dict[str, Any]]) -> alt.Chart:
    """A chart of just these values. Each row's `tip` is its tooltip."""
    return alt.Chart({"values": jsonable(rows)}).encode(description="tip:N")


def clock(moment: datetime, zone: ZoneInfo) -> datetime:
    """Vega is told that local clock times are UTC, so that it shifts nothing."""
    return moment.astimezone(zone).replace(tzinfo=UTC)


def days_axis(ticks: int, *ends: datetime, **scale: Any) -> alt.X:
    """For the rows' `at`, between these two ends or else over all of them."""
    if ends:
        scale["domain"] = [end.timestamp() * 1000 for end in ends]
    axis = alt.Axis(format="%-d %b", grid=False, tickCount=min(7, ticks))
    return alt.X("at:T", title=None, scale=alt.Scale(type="utc", **scale), axis=axis)


def shown(limit: int, total: int, things: str) -> str:
    return f" The worst {limit} of {total} {things} are drawn." if total > limit else ""


@dataclass(frozen=True)
class Bars:
    """One column of a table, by the columns that name a bar. Counts of one name are added up."""

    table: str
    names: Sequence[str]
    size: str
    title: str
    caption: str
    is_ranked: bool = True
    # Bars that pass it are red.
    limit: Callable[[AuditResult], float | None] = lambda result: None

    def __call__(self, result: AuditResult) -> tuple[Chart, str] | None:
        size, unit = pl.col(self.size), result.audit.columns.get(self.size, Column()).unit or number
        is_share = unit is percent
        table = (
            result.tables[self.table]
            .drop_nulls(self.size)
            .group_by(
                name=pl.concat_str(self.names, separator=", ", ignore_nulls=True),
                maintain_order=True,
            )
            .agg(size.max() if is_share else size.sum())
        )
        if not table[self.size].sum():
            return None
        if self.is_ranked:
            table = table.filter(size > 0).sort(self.size, descending=True, maintain_order=True)
        rows = [(name, value, unit(value)) for name, value in table.iter_rows()]
        chart = bars(rows, self.title, "%" if is_share else ",d", self.limit(result))
        return chart, self.caption + shown(MAX_BARS, len(rows), "rows")


def bars(
    values: list[tuple[str, float, str]], title: str, format_: str, limit: float | None = None
) -> alt.LayerChart | alt.FacetChart:
    """Labelled horizontal bars, red past the limit."""
    rows = [
        {
            "name": name,
            "size": size,
            "label": label,
            "label_at": max(size, limit or 0),
            "colour": RED if limit and size > limit else BLUE,
            "tip": f"{name}: {label}",
        }
        for name, size, label in values[:MAX_BARS]
    ]
    base = marks(rows).encode(alt.Y("name:N", title=None, sort=None))
    axis = alt.Axis(format=format_, tickCount=5, tickMinStep=0.01 if format_ == "%" else 1)
    return alt.layer(
        base.mark_bar().encode(
            alt.X("size:Q", title=title, axis=axis), alt.Color("colour:N", scale=None)
        ),
        base.mark_text(align="left", dx=6, aria=False).encode(x="label_at:Q", text="label:N"),
    ).properties(width=WIDTH - 220, height=alt.Step(26))
