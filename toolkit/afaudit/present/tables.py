"""A table for reading: headings in words, units on numbers, and its true length if it is cut."""

from zoneinfo import ZoneInfo

import polars as pl
from markupsafe import Markup

from afaudit.present import labels
from afaudit.present.html import render


def table_html(
    name: str, frame: pl.DataFrame, zone: ZoneInfo, rows: int, *, has_data: bool = True
) -> Markup:
    html = render(
        "table.html",
        name=labels.TITLES.get(name, labels.heading(name)),
        columns=[
            (labels.heading(column), "number" if type_.is_numeric() else column)
            for column, type_ in frame.schema.items()
        ],
        rows=[
            [labels.cell(column, value, zone) for column, value in row.items()]
            for row in frame.head(rows).to_dicts()
        ],
        total=len(frame),
        has_data=has_data,
    )
    return Markup(html)
