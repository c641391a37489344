"""The charts of the skew audit."""

from afaudit.audits.core.charts import Bars, Drawing

CHARTS: dict[str, Drawing] = {
    "distribution": Bars(
        "distribution",
        ("children",),
        "parents",
        "Parents",
        "Parents over the context cap, by their number of children.",
        is_ranked=False,
    ),
}
