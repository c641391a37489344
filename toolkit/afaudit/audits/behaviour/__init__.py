"""Has an agent got worse in a way that raises no error?"""

from afaudit.audits.behaviour import measures
from afaudit.audits.behaviour.examination import examine
from afaudit.audits.behaviour.settings import Behaviour
from afaudit.audits.core import Audit, Column, Part, in_unit
from afaudit.words import duration, percent
lazy from afaudit.audits.behaviour.charts import CHARTS

AUDIT = Audit(
    "behaviour",
    parts=(
        Part(
            "Shifts",
            examine,
            applies=lambda inquiry: inquiry.scope.has_traces or "sessions" in inquiry.scope.synced,
        ),
    ),
    measures=measures,
    settings=Behaviour,
    charts=lambda: CHARTS,
    titles={"signals": "Each signal by day"},
    columns={
        **in_unit(percent, "refusals", "repeats", "actions", "handoffs", "ungrounded"),
        **in_unit("{:.3g}".format, "usual", "during"),
        "latency": Column(unit=duration),
        "ended_at": Column(if_empty="ongoing"),
    },
)
