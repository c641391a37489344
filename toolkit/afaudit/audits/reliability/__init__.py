"""Do conversations succeed, how often does an agent break, and how soon does it recover?"""

from afaudit.audits.core import HIDDEN, Audit, Column, Part, headed, in_unit
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.examination import examine
from afaudit.settings.targets import Targets
from afaudit.words import percent
lazy from afaudit.audits.reliability.charts import CHARTS

AUDIT = Audit(
    "reliability",
    parts=(
        Part(
            "Conversations",
            examine,
            applies=lambda inquiry: inquiry.scope.has_traces or "sessions" in inquiry.scope.synced,
        ),
    ),
    measures=measures,
    settings=Targets,
    charts=lambda: CHARTS,
    titles={
        "breakdown": "Success by channel, topic and version",
        "contradicted": "Successes that Salesforce's own check, or the user, contradicts",
        "unhelped": "Successes that went unhelped",
        "salesforce_scores": "Salesforce's own scores for each of our outcomes",
        "test_results": "Imported test results",
        "burn_alerts": "Burn-rate alerts that would have fired",
        "silences": "Silences at hours that are normally busy",
        "outages": "Stretches in which one action, or one kind of step, kept failing",
        "handoff_outages": "Stretches in which handoffs reached nobody",
        "holes": "Holes in the data",
        "latency": "Wait for the first reply",
        "declared": "Declared windows",
    },
    columns={
        "is_settled": HIDDEN,
        **in_unit(percent, "failure_rate", "success_rate"),
        **dict.fromkeys(
            ("p50_seconds", "p95_seconds", "p99_seconds"),
            Column(if_empty="no reply"),
        ),
        **in_unit(measures.BURN_RATE.unit, "burn_rate", "peak_burn_rate"),
        **headed(
            window_hours="Hours looked back",
            exhausted_at="Budget gone by",
            allowed="Failures allowed",
            dimension="Split by",
            value="Which",
            mean_quality="Mean quality, out of 5",
            with_verdict="Successes checked",
        ),
        "judged": Column("Conversations"),
        "is_hole": Column("Whole org"),
        "ended_at": Column(if_empty="ongoing"),
    },
    worst_first={
        "breakdown": "success_rate",
        "error_budgets": "-burn_rate",
        "latency": "-p95_seconds",
        "outcomes_by_agent": "-error",
        "unhelped": "-unhelped",
        "contradicted": "-contradicted",
    },
)
