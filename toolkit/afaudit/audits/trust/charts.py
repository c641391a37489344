"""The charts of the trust audit."""

from afaudit.audits.core.charts import Bars, Drawing

CHARTS: dict[str, Drawing] = {
    "tokens": Bars(
        "tokens",
        ("agent", "model"),
        "prompt_tokens",
        "Prompt tokens",
        "Prompt tokens by agent and model.",
    ),
}
