"""A table for reading: headings in words, units on numbers, and its true length if it is cut."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
from markupsafe import Markup

from afaudit.audits.core import Column
from afaudit.present.html import render
from afaudit.present.plain import grid
from afaudit.words import when

COMMON_COLUMNS = frozendict(agent=Column(if_empty="All agents"))


def table_html(
    title: str,
    frame: pl.DataFrame,
    zone: ZoneInfo,
    rows: int,
    columns: Mapping[str, Column] = frozendict(),
    *,
    if_empty: str = "none",
) -> Markup:
    headings, cells = worded(frame.head(rows), zone, columns)
    kinds = ("number" if type_.is_numeric() else name for name, type_ in frame.schema.items())
    html = render(
        "table.html",
        name=title,
        columns=list(zip(headings, kinds, strict=True)),
        rows=cells,
        total=len(frame),
        if_empty=if_empty,
    )
    return Markup(html)


def table_text(
    title: str, frame: pl.DataFrame, zone: ZoneInfo, rows: int, columns: Mapping[str, Column]
) -> str:
    """The same for a terminal."""
    cut = f" (the first {rows} of {len(frame):,})" if len(frame) > rows else ""
    return f"{title}{cut}\n{grid(*worded(frame.head(rows), zone, columns))}"


def worded(
    frame: pl.DataFrame, zone: ZoneInfo, columns: Mapping[str, Column]
) -> tuple[list[str], list[list[str]]]:
    """The headings and the cells, as a reader sees them."""
    declared = {name: {**COMMON_COLUMNS, **columns}.get(name, Column()) for name in frame.columns}
    cells = [
        [_cell(value, declared[name], zone) for name, value in row.items()]
        for row in frame.to_dicts()
    ]
    return [column.heading or in_words(name) for name, column in declared.items()], cells


def in_words(name: str) -> str:
    words = re.sub(r"^(is|has)_|_(at|on|seconds)$", "", name).replace("_", " ")
    return words if words[1:2].isdigit() else words[0].upper() + words[1:]


def _cell(value: object, column: Column, zone: ZoneInfo) -> str:
    match value:
        case None:
            return column.if_empty
        case bool():
            return "yes" if value else "no"
        case datetime():
            return when(value, zone)
        case date():
            return f"{value.day} {value:%b %Y}"
        case int():
            return f"{value:,}"
        case float():
            return column.unit(value) if column.unit else f"{value:,.1f}"
        case list():
            return ", ".join(map(str, value))
    return str(value)
