"""Each audit's Altair charts, and how one becomes inline SVG."""

from afaudit.present.charts import grounding, platform, reliability
from afaudit.present.charts.svg import draw

__all__ = ["CHARTS", "draw"]

CHARTS = {"reliability": reliability.CHARTS, "grounding": grounding.CHARTS, **platform.CHARTS}
