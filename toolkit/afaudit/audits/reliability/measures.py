"""What the reliability audit measures."""

from afaudit.audits.core import TRACES, Measure
from afaudit.words import duration, hours, minutes, percent

OUTCOMES = (*TRACES, "interactions.topic_api_name", "messages.sent_at")
HANDOFFS = (
    "participants",
    "agent_work.bot_id",
    "agent_work.accepted_at",
    "messaging_sessions",
    "fallback_log",
)

CONVERSATION_SUCCESS = Measure(
    "conversation_success",
    "Conversation success",
    percent,
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_higher_better=True,
    is_headline=True,
)
UNHELPED_SUCCESSES = Measure(
    "unhelped_successes", "Successes that went unhelped", percent, "conversation", is_headline=True
)
TOPIC_SUCCESS = Measure(
    "topic_success",
    "Topic success",
    percent,
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_higher_better=True,
)
MTBF_HOURS = Measure(
    "mtbf_hours",
    "Time between incidents (MTBF)",
    hours,
    "incident",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_higher_better=True,
    is_headline=True,
)
MTTR_MINUTES = Measure(
    "mttr_minutes",
    "Time to recover (MTTR)",
    minutes,
    "ended incident",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_headline=True,
)
CONVERSATION_SUCCESS_UNDECLARED = Measure(
    "conversation_success_undeclared",
    "Success, without declared windows",
    percent,
    "conversation",
    is_higher_better=True,
    is_headline=True,
)
MTBF_HOURS_UNDECLARED = Measure(
    "mtbf_hours_undeclared",
    "MTBF, without declared windows",
    hours,
    "incident",
    is_higher_better=True,
    is_headline=True,
)
MTTR_MINUTES_UNDECLARED = Measure(
    "mttr_minutes_undeclared",
    "MTTR, without declared windows",
    minutes,
    "ended incident",
    is_headline=True,
)
MTTD_MINUTES = Measure("mttd_minutes", "Time to detect", minutes, "incident")
HOURS_PER_FAILED_CONVERSATION = Measure(
    "hours_per_failed_conversation",
    "Time between failed conversations",
    hours,
    "failed conversation",
    is_higher_better=True,
)
REPLY_LATENCY_P50_SECONDS = Measure(
    "reply_latency_p50_seconds", "Reply time, p50", duration, "turn"
)
REPLY_LATENCY_P95_SECONDS = Measure(
    "reply_latency_p95_seconds",
    "Reply time, p95",
    duration,
    "turn",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_headline=True,
)
REPLY_LATENCY_P99_SECONDS = Measure(
    "reply_latency_p99_seconds", "Reply time, p99", duration, "turn"
)
SALESFORCE_DEFLECTION = Measure(
    "salesforce_deflection",
    "Deflected, by Salesforce",
    percent,
    "conversation",
    is_higher_better=True,
    is_headline=True,
)
SALESFORCE_ABANDONMENT = Measure(
    "salesforce_abandonment", "Abandoned, by Salesforce", percent, "conversation", is_headline=True
)
SALESFORCE_QUALITY = Measure(
    "salesforce_quality",
    "Quality, by Salesforce",
    lambda mean: f"{mean:.1f} of 5",
    "conversation",
    is_higher_better=True,
)
TESTS_PASSED = Measure(
    "tests_passed", "Tests passed", percent, "test", is_higher_better=True, is_headline=True
)
BURN_RATE = Measure("burn_rate", "Burn rate", lambda rate: f"{rate:.2f}x", "conversation")
