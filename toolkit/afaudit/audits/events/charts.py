"""The charts of the events audit."""

from afaudit.audits.core.charts import Bars, Drawing

CHARTS: dict[str, Drawing] = {
    "workflows": Bars(
        "workflows",
        ("state", "checkpoint"),
        "workflows",
        "Workflows",
        "Workflows by state and last checkpoint.",
    ),
}
