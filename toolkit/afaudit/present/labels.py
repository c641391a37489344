"""Names and units for indicators, columns and verdicts."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from afaudit.audits.result import AuditResult, Indicator
from afaudit.audits.scope import Scope
from afaudit.audits.words import between, count, duration, percent, target_percent, when

# A symbol goes with each verdict, so that colour is never the only signal.
VERDICTS = {
    "breach": ("✕", "Breach"),
    "no_data": ("∅", "No data"),
    "inconclusive": ("?", "Inconclusive"),
    "pass": ("✓", "Pass"),
}


def hours(value: float) -> str:
    return f"{value:,.1f} h" if value < 100 else f"{value:,.0f} h"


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
    "mttd_minutes": Measure("Time to detect", minutes, "incident"),
    "hours_per_failed_conversation": Measure(
        "Time between failed conversations", hours, "failed conversation"
    ),
    "reply_latency_p50_seconds": Measure("Reply time, p50", duration, "answered turn"),
    "reply_latency_p95_seconds": Measure("Reply time, p95", duration, "answered turn", True),
    "reply_latency_p99_seconds": Measure("Reply time, p99", duration, "answered turn"),
    "grounding_accuracy": Measure("Grounding accuracy", percent, "label", True),
    "detector_grounded_rate": Measure("Grounded by the detector", percent, "response", True),
    "salesforce_grounded_rate": Measure("Grounded by Salesforce", percent, "response", True),
    "unverifiable_share": Measure("Unverifiable", percent, "response", True),
    "labels_needed": Measure("Further labels needed", lambda labels: f"{labels:,.0f}", "label"),
    "reviewer_agreement": Measure("Reviewers agree", percent, "shared label"),
    "reviewer_kappa": Measure("Reviewers' kappa", lambda kappa: f"{kappa:.2f}", "shared label"),
    "burn_rate": Measure("Burn rate", lambda rate: f"{rate:.2f}x", "conversation"),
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
    verdict: str | None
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


def window(scope: Scope) -> str:
    return f"{when(scope.since, scope.zone)} to {when(scope.until, scope.zone)}"


def warnings(scope: Scope) -> list[str]:
    """What a reader must know before any figure."""
    found = []
    if scope.is_simulated:
        found.append("This data is simulated. It describes no real org.")
    if scope.newest_at and (scope.synced_at or not scope.is_simulated):
        age = between(scope.newest_at, max(scope.now, scope.newest_at))
        newest = f"newest row is {age} old ({when(scope.newest_at, scope.zone)})"
        found.append(
            f"Synced from the org at {when(scope.synced_at, scope.zone)}. The {newest}."
            if scope.synced_at
            else f"From imported files, whose {newest}."
        )
    if scope.is_sandbox:
        found.append("This org is a sandbox.")
    if scope.options.include_text:
        found.append("Includes raw text, which may hold personal data. Share with care.")
    if scope.options.include_test:
        found.append("Includes Builder, preview and test traffic.")
    return found


TITLES = {
    "breakdown": "Success by channel, topic and version",
    "contradicted": "Successes that Salesforce's own check, or the user, contradicts",
    "burn_alerts": "Burn-rate alerts that would have fired",
    "silences": "Silences at hours that are normally busy",
    "holes": "Holes in the data",
    "accuracy": "Accuracy for the window, and for the 90 days to its end",
    "against_labels": "Each automatic judge against people's labels",
    "origins": "Topics, actions and articles behind suspect responses",
    "wrong_sources": "Sources that reviewers found to be wrong",
    "riskiest": "The riskiest responses",
    "latency": "Wait for the first reply",
}

HEADINGS = {
    "low": "Low",
    "high": "High",
    "judged": "Conversations",
    "is_provisional": "Provisional",
    "is_hole": "Whole org",
}


def heading(column: str) -> str:
    name = column.removesuffix("_at").removesuffix("_seconds").replace("_", " ")
    return HEADINGS.get(column, name if name[1:2].isdigit() else name.capitalize())


def cell(column: str, value: Any, zone: ZoneInfo) -> str:
    """A column's name says its unit."""
    match value:
        case None:
            return {"ended_at": "ongoing", "agent": "All agents"}.get(column, "–")
        case bool():
            return "yes" if value else "no"
        case datetime():
            return when(value, zone)
        case date():
            return f"{value.day} {value:%b %Y}"
        case int():
            return f"{value:,}"
        case float() if column.endswith("_seconds"):
            return duration(value)
        case float() if column.endswith("burn_rate"):
            return f"{value:.2f}x"
        case float() if column.endswith(("_rate", "_share")) or column in ("low", "high"):
            return percent(value)
        case float() if column == "risk":
            return f"{value:.2f}"
        case float():
            return f"{value:,.1f}"
        case list():
            return ", ".join(map(str, value))
    return str(value)
