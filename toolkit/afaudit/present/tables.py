"""A table for reading: headings in words, units on numbers, and its true length if it is cut."""

import re
from collections.abc import Mapping
from datetime import date, datetime
from zoneinfo import ZoneInfo

import polars as pl
from markupsafe import Markup

from afaudit.audits.core import Column, headed
from afaudit.present.html import render
from afaudit.present.plain import grid
from afaudit.words import duration, percent, plain_words, when

COMMON_COLUMNS = frozendict(
    agent=Column(if_empty="All agents"),
    **dict.fromkeys(("cause", "outcome", "verdict", "decision", "kind"), Column(is_code=True)),
    **headed(first_at="First seen", last_at="Last seen", example_sessions="Examples"),
    **headed(percent, low="Interval from", high="Interval to"),
    **headed(duration, p50_seconds="Median", p95_seconds="95% within", p99_seconds="99% within"),
)
# The report links each id in these to its conversation.
SESSION_COLUMNS = ("session_id", "example_sessions")


def table_html(
    title: str,
    frame: pl.DataFrame,
    zone: ZoneInfo,
    rows: int,
    columns: Mapping[str, Column] = frozendict(),
    *,
    if_empty: str = "none",
) -> Markup:
    frame = _without_padding(frame, columns)
    headings, cells = worded(shown := frame.head(rows), zone, columns)
    sessions = [
        {name: row[name] for name in SESSION_COLUMNS if row.get(name)} for row in shown.to_dicts()
    ]
    html = render(
        "table.html",
        name=title,
        columns=list(zip(headings, frame.columns, frame.dtypes, strict=True)),
        rows=list(zip(cells, sessions, strict=True)),
        total=len(frame),
        if_empty=if_empty,
    )
    return Markup(html)


def _without_padding(frame: pl.DataFrame, columns: Mapping[str, Column]) -> pl.DataFrame:
    """Without the org's row if it repeats that of its one agent, and without empty columns."""
    if "agent" in frame.columns and frame["agent"].drop_nulls().n_unique() == 1 and frame.width > 1:
        frame = frame.remove(
            pl.col("agent").is_null(), pl.struct(pl.exclude("agent")).is_duplicated()
        )
    return frame.drop(
        column.name
        for column in frame
        if 0 < len(column) == column.null_count()
        and _declared(column.name, columns).if_empty == Column().if_empty
    )


def _declared(name: str, columns: Mapping[str, Column]) -> Column:
    """An audit's own declaration adds to the common one."""
    own, common = columns.get(name, Column()), COMMON_COLUMNS.get(name, Column())
    defaults = Column._field_defaults
    return common._replace(
        **{key: new for key, new in own._asdict().items() if new != defaults[key]}
    )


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
    declared = {name: _declared(name, columns) for name in frame.columns}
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
    return plain_words(str(value)) if column.is_code else str(value)
