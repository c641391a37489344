"""Labelled horizontal bars."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt
import polars as pl

from afaudit.audits.result import AuditResult
from afaudit.present.charts.svg import BLUE, MAX_BARS, RED, WIDTH, Chart, marks, shown
from afaudit.present.labels import cell


@dataclass(frozen=True)
class Bars:
    """One column of a table, by the columns that name a bar. Counts of one name are added up."""

    table: str
    names: Sequence[str]
    size: str
    title: str
    caption: str
    is_ranked: bool = True

    def __call__(self, result: AuditResult) -> tuple[Chart, str] | None:
        size, is_share = pl.col(self.size), self.size.endswith("_share")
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
        rows = [
            (name, value, cell(self.size, value, result.scope.zone))
            for name, value in table.iter_rows()
        ]
        limit = result.scope.settings.capacity.breach_at if self.size == "peak_share" else None
        chart = bars(rows, self.title, "%" if is_share else ",d", limit)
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
