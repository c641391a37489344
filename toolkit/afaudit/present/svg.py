"""Draws a chart in one visual style, as SVG that needs no script and loads nothing."""

import re
from base64 import b64decode, b64encode
from collections.abc import Callable
from typing import Any

import vl_convert
from altair.utils.schemapi import debug_mode

from afaudit.audits.core.charts import GREY, INK, WIDTH, Chart
from afaudit.present.html import render

CONFIG: dict[str, Any] = {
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


# The whole chart's width on a phone, and the width of a panel beside its axis.
PHONE, PHONE_PANEL = 330, 275
PREFIX = "data:image/svg+xml;base64,"


def draw(drawing: Callable[[], tuple[Chart, str] | None]) -> str:
    """As images, because JupyterLab strips inline SVG from a notebook that is not trusted."""
    # Checking each object against the Vega-Lite schema takes longer than drawing it.
    with debug_mode(False):
        drawn = drawing()
        if drawn is None:
            return ""
        chart, caption = drawn
        specification = chart.to_dict(validate=False) | {"config": CONFIG}
    wide, narrow = (_image(own) for own in (specification, _for_a_phone(specification)))
    return render("chart.html", wide=wide, narrow=narrow, caption=caption)


def _for_a_phone(specification: dict[str, Any]) -> dict[str, Any]:
    limits = {
        "axis": CONFIG["axis"] | {"labelLimit": 130, "labelOverlap": True},
        "title": CONFIG["title"] | {"limit": PHONE_PANEL},
    }
    if panels := specification.get("vconcat"):
        size: dict[str, Any] = {"vconcat": [panel | {"width": PHONE_PANEL} for panel in panels]}
    else:
        size = {"width": PHONE, "autosize": {"type": "fit-x", "contains": "padding"}}
    return specification | size | {"config": CONFIG | limits}


def _image(specification: dict[str, Any]) -> str:
    svg = vl_convert.vegalite_to_svg(specification, allowed_base_urls=[])
    # Vega has already escaped the label for an attribute, which is safe as an element's text.
    svg = re.sub(r'<path aria-label="([^"<]*)"([^>]*)/>', r"<path\2><title>\1</title></path>", svg)
    return PREFIX + b64encode(svg.encode()).decode()


def inlined(html: str) -> str:
    """The same with each wide chart as an element of the page, where its tooltips work."""

    def both(found: re.Match[str]) -> str:
        narrow, caption, wide = found.groups()
        return (
            f'<div class="wide" role="img" aria-label="{caption}">{b64decode(wide).decode()}</div>'
            f'<img class="narrow" alt="{caption}" src="{narrow}">'
        )

    pattern = (
        r'<picture><source [^>]*srcset="([^"]*)"><img alt="([^"]*)" src="{}([^"]*)"></picture>'
    )
    return re.sub(pattern.format(re.escape(PREFIX)), both, html)
