"""Draws a chart in one visual style, as SVG that needs no script and loads nothing."""

import re
from collections.abc import Callable

import vl_convert
from altair.utils.schemapi import debug_mode

from afaudit.audits.core.charts import GREY, INK, WIDTH, Chart
from afaudit.present.html import render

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
