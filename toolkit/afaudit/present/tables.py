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
    declared = [{**COMMON_COLUMNS, **columns}.get(name, Column()) for name in frame.columns]
    html = render(
        "table.html",
        name=title,
        columns=[
            (column.heading or in_words(name), "number" if type_.is_numeric() else name)
            for column, (name, type_) in zip(declared, frame.schema.items(), strict=True)
        ],
        rows=[
            [_cell(value, column, zone) for value, column in zip(row, declared, strict=True)]
            for row in frame.head(rows).rows()
        ],
        total=len(frame),
        if_empty=if_empty,
    )
    return Markup(html)


def table_text(
    title: str, frame: pl.DataFrame, zone: ZoneInfo, rows: int, columns: Mapping[str, Column]
) -> str:
    """The same for a terminal."""
    declared = [columns.get(name, Column()) for name in frame.columns]
    headings = [
        own.heading or in_words(name) for name, own in zip(frame.columns, declared, strict=True)
    ]
    cells = [
        [_cell(value, column, zone) for value, column in zip(row, declared, strict=True)]
        for row in frame.head(rows).rows()
    ]
    cut = f" (the first {rows} of {len(frame):,})" if len(frame) > rows else ""
    return f"{title}{cut}\n{grid(headings, cells)}"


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
