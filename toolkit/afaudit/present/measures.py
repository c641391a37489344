"""Each indicator's name and unit, and how one reads in words."""

from collections.abc import Callable
from dataclasses import dataclass

from afaudit.audits.result import AuditResult, Indicator, Verdict
from afaudit.words import count, duration, percent, target_percent


def hours(value: float) -> str:
    return f"{value:,.1f} h" if value < 100 else f"{value:,.0f} h"


def number(value: float) -> str:
    return f"{value:,.0f}"


def minutes(value: float) -> str:
    return f"{value:,.1f} min" if value < 10 else f"{value:,.0f} min"


@dataclass(frozen=True)
class Measure:
    label: str
    unit: Callable[[float], str]
    # What the denominator counts.
    noun: str
    is_headline: bool = False


MEASURES = {
    "conversation_success": Measure("Conversation success", percent, "conversation", True),
    "topic_success": Measure("Topic success", percent, "conversation"),
    "mtbf_hours": Measure("Time between incidents (MTBF)", hours, "incident", True),
    "mttr_minutes": Measure("Time to recover (MTTR)", minutes, "ended incident", True),
    "conversation_success_undeclared": Measure(
        "Success, without declared windows", percent, "conversation", True
    ),
    "mtbf_hours_undeclared": Measure("MTBF, without declared windows", hours, "incident", True),
    "mttr_minutes_undeclared": Measure(
        "MTTR, without declared windows", minutes, "ended incident", True
    ),
    "mttd_minutes": Measure("Time to detect", minutes, "incident"),
    "hours_per_failed_conversation": Measure(
        "Time between failed conversations", hours, "failed conversation"
    ),
    "reply_latency_p50_seconds": Measure("Reply time, p50", duration, "answered turn"),
    "reply_latency_p95_seconds": Measure("Reply time, p95", duration, "answered turn", True),
    "reply_latency_p99_seconds": Measure("Reply time, p99", duration, "answered turn"),
    "salesforce_deflection": Measure("Deflected, by Salesforce", percent, "conversation", True),
    "salesforce_abandonment": Measure("Abandoned, by Salesforce", percent, "conversation", True),
    "salesforce_quality": Measure(
        "Quality, by Salesforce", lambda mean: f"{mean:.1f} of 5", "conversation"
    ),
    "tests_passed": Measure("Tests passed", percent, "test", True),
    "grounding_accuracy": Measure("Grounding accuracy", percent, "label", True),
    "detector_grounded_rate": Measure("Grounded by the detector", percent, "response", True),
    "salesforce_grounded_rate": Measure("Grounded by Salesforce", percent, "response", True),
    "unverifiable_share": Measure("Unverifiable", percent, "response", True),
    "labels_needed": Measure("Further labels needed", number, "label"),
    "reviewer_agreement": Measure("Reviewers agree", percent, "shared label"),
    "reviewer_kappa": Measure("Reviewers' kappa", lambda kappa: f"{kappa:.2f}", "shared label"),
    "burn_rate": Measure("Burn rate", lambda rate: f"{rate:.2f}x", "conversation"),
    "toxic_responses": Measure("Toxic responses", number, "scored response"),
    "toxic_prompts": Measure("Toxic prompts", number, "prompt"),
    "injection_attempts": Measure("Conversations with injection", number, "conversation", True),
    "instruction_adherence": Measure("Followed instructions", percent, "response", True),
    "task_resolution": Measure("Tasks fully resolved", percent, "conversation", True),
    "positive_feedback": Measure("Feedback that is good", percent, "rating", True),
    "unmasked_sensitive_prompts": Measure("Unmasked card or ID numbers", number, "prompt"),
    "unmasked_share": Measure("Prompts with personal data", percent, "prompt", True),
    "audit_coverage": Measure("Calls with an audit record", percent, "call"),
    "valid_responses": Measure("Valid responses", percent, "response"),
    "retry_loops": Measure("Retry loops", number, "response"),
    "skewed_parents": Measure("Skewed parents", number, "lookup"),
    "parents_over_context_cap": Measure("Parents over the context cap", number, "lookup", True),
    "calls_on_skew": Measure("Calls on a skewed parent", number, "action call", True),
    "oversized_results": Measure("Results over the context cap", number, "action call"),
    "async_job_success": Measure("Async job success", percent, "finished job"),
    "stuck_jobs": Measure("Stuck jobs", number, "job"),
    "flex_queue_use": Measure("Flex queue at its fullest", percent, "place"),
    "open_batch_jobs": Measure("Most batch jobs open at once", number, "job", True),
    "async_allowance_use": Measure("Daily async allowance, peak", percent, "execution"),
    "allowance_use": Measure("Peak use", percent, "call"),
    "governor_breaches": Measure("Governor limit breaches", number, "transaction"),
    "transaction_limit_use": Measure("Nearest governor limit", percent, "transaction"),
    "replay_gaps": Measure("Replay gaps", number, "due event"),
    "duplicate_deliveries": Measure("Duplicate deliveries", number, "receipt", True),
    "late_deliveries": Measure("Late deliveries", number, "due event", True),
    "stopped_subscribers": Measure("Stopped subscribers", number, "subscriber"),
    "vanished_requests": Measure("Vanished requests", number, "request"),
    "over_retry_limit": Measure("Retried past the limit", number, "request"),
    "dead_letters": Measure("Dead letters", number, "request", True),
    "stalled_workflows": Measure("Stalled workflows", number, "workflow"),
    "repeated_steps": Measure("Steps that ran twice", number, "workflow"),
    "chain_success": Measure("Served by some tier", percent, "request"),
    "handoffs_without_context": Measure("Handoffs without context", number, "handoff"),
    "calls_while_open": Measure("Calls past an open breaker", number, "call"),
    "incidents_without_trip": Measure("Incidents with no trip", number, "incident"),
    "time_to_trip_seconds": Measure("Mean time to trip", duration, "incident", True),
    "time_to_close_seconds": Measure("Mean time to close", duration, "trip", True),
    "release_success_change": Measure(
        "Success", lambda change: f"{change * 100:+z.1f} points", "conversation"
    ),
    "release_latency_change": Measure(
        "Reply time", lambda change: f"{change:+z.1f} s", "conversation"
    ),
    "test_p95_seconds": Measure("Reply time, p95", duration, "turn"),
    "test_success": Measure("Conversation success", percent, "conversation"),
    "test_trip_seconds": Measure("Time to trip", duration, "trip"),
    "test_recovery_minutes": Measure("Time to recover", minutes, "turn"),
    "test_lost_events": Measure("Events lost", number, "due event"),
    "test_drift": Measure("Measures that drift", number, "measure"),
}


@dataclass(frozen=True)
class Reading:
    """An indicator in words."""

    label: str
    agent: str
    value: str
    basis: str
    spread: str
    target: str
    verdict: Verdict | None
    note: str


def read(indicator: Indicator) -> Reading:
    measure = MEASURES[indicator.name]
    unit, is_rate = measure.unit, measure.unit is percent
    value, low, high = indicator.value, indicator.low, indicator.high
    if value is None:
        shown = "–" if low is None else f"at least {unit(low)}"
    else:
        shown = percent(value, beside=indicator.target) if is_rate else unit(value)
    basis = "" if indicator.denominator is None else count(indicator.denominator, measure.noun)
    # Labels are weighted, so their counts would not give the rate beside them.
    if is_rate and indicator.denominator and measure.noun != "label":
        basis = f"{indicator.numerator:,.0f} of {basis}"
    elif unit is number and basis:
        basis = f"in {basis}"
    has_spread = low is not None and high is not None and unit(low) != unit(high)
    target = indicator.target
    return Reading(
        label=f"{measure.label}: {indicator.topic}" if indicator.topic else measure.label,
        agent=indicator.agent or "All agents",
        value=shown,
        basis=basis,
        spread=f"{unit(low or 0)} to {unit(high or 0)}" if has_spread else "",
        target="" if target is None else (target_percent if is_rate else unit)(target),
        verdict=indicator.verdict,
        note=indicator.note or "",
    )


def headlines(result: AuditResult) -> list[Indicator]:
    """The main figures, and any other that has a verdict."""
    return [one for one in result.indicators if MEASURES[one.name].is_headline or one.verdict]
