"""One visual style, and SVG that needs no script and loads nothing."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

import altair as alt
import vl_convert
from altair.utils.schemapi import debug_mode

from afaudit.audits.result import AuditResult
from afaudit.present.html import render
from afaudit.present.plain import jsonable

type Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart
# A chart and its caption, or None when there is nothing to draw.
type Drawing = Callable[[AuditResult], tuple[Chart, str] | None]

BLUE, RED, GREY, INK = "#2563a8", "#c0362c", "#6b7480", "#1c2530"
WIDTH = 800
MAX_BARS = 12
CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelColor": INK,
        "titleColor": GREY,
        "gridColor": "#e8ebef",
        "domainColor": "#c9cfd6",
        "tickColor": "#c9cfd6",
        "labelLimit": 320,
        "aria": False,
    },
    "legend": {"labelFontSize": 12, "orient": "top", "title": None, "aria": False},
    "title": {"anchor": "start", "fontSize": 13, "color": INK, "limit": WIDTH, "aria": False},
    "text": {"fontSize": 12, "color": INK},
}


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


def draw(drawing: Callable[[], tuple[Chart, str] | None]) -> str:
    # Checking each object against the Vega-Lite schema takes longer than drawing it.
    with debug_mode(False):
        drawn = drawing()
        if drawn is None:
            return render("chart.html", svg=None)
        chart, caption = drawn
        specification = chart.to_dict(validate=False) | {"config": CONFIG}
    svg = vl_convert.vegalite_to_svg(specification, allowed_base_urls=[])
    # Vega has already escaped the label for an attribute, which is safe as an element's text.
    svg = re.sub(r'<path aria-label="([^"<]*)"([^>]*)/>', r"<path\2><title>\1</title></path>", svg)
    return render("chart.html", svg=svg, caption=caption)
