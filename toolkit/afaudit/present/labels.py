"""Words for verdicts, warnings, tables and their cells."""

import re
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from afaudit.audits.scope import Scope
from afaudit.words import between, duration, percent, when

# A symbol goes with each verdict, so that colour is never the only signal.
VERDICTS = {
    "breach": ("✕", "Breach"),
    "no_data": ("∅", "No data"),
    "inconclusive": ("?", "Inconclusive"),
    "pass": ("✓", "Pass"),
}


def window(scope: Scope) -> str:
    return f"{when(scope.since, scope.zone)} to {when(scope.until, scope.zone)}"


def org(scope: Scope) -> str:
    kind = {True: "sandbox", False: "production", None: ""}[scope.is_sandbox]
    name = " ".join(filter(None, (scope.org_name, scope.org_id))) or "not named in the data"
    only = f", only {scope.options.agent}" if scope.options.agent else ""
    return f"Org {name}{kind and f' ({kind})'}{only}"


def warnings(scope: Scope) -> list[str]:
    """What a reader must know before any figure."""
    found = []
    if scope.is_simulated:
        found.append("This data is simulated. It describes no real org.")
    newest_at = scope.newest_at or scope.newest_row_at
    if newest_at and (scope.synced_at or not scope.is_simulated):
        age, row = (
            between(newest_at, max(scope.now, newest_at)),
            "trace" if scope.newest_at else "row",
        )
        newest = f"newest {row} is {age} old ({when(newest_at, scope.zone)})"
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
    "salesforce_scores": "Salesforce's own scores for each of our outcomes",
    "test_results": "Imported test results",
    "burn_alerts": "Burn-rate alerts that would have fired",
    "silences": "Silences at hours that are normally busy",
    "holes": "Holes in the data",
    "accuracy": "Accuracy for the window, and for the 90 days to its end",
    "against_labels": "Each automatic judge against people's labels",
    "origins": "Topics, actions and articles behind suspect responses",
    "wrong_sources": "Sources that reviewers found to be wrong",
    "riskiest": "The riskiest responses",
    "latency": "Wait for the first reply",
    "declared": "Declared windows",
    "timeline": "Incidents, newest first, and what came with them",
    "problems": "Failed turns, grouped into problems",
    "trend": "The last twelve months",
    "restated": "Closed figures that late rows, labels or settings have changed",
    "final_months": "Closed months",
    "sources": "What is loaded",
    "toxicity": "Toxic text by category",
    "injections": "Conversations with a prompt-injection attempt",
    "quality": "Salesforce's verdicts, and users' feedback",
    "personal_data": "Personal data that reached the model unmasked",
    "unaudited_spans": "Spans in which no call left an audit record",
    "validation": "Responses against their schemas",
    "relationships": "Lookups that were counted",
    "exposed_actions": "Actions on skewed parents, or with too many records",
    "over_context_cap": "The largest other parents over the context cap",
    "jobs": "Jobs by class, with the time from creation to completion",
    "spenders": "Classes that spend the async allowance",
    "headroom": "Peak use of each governor limit, from debug logs",
    "long_actions": "Synchronous actions that ran over five seconds",
    "deliveries": "Deliveries, with the time from publishing to receipt",
    "gaps": "Replay gaps",
    "unwatched": "Event types that cannot be checked",
    "long_silences": "Subscribers that logged nothing for longer than events are kept",
    "bus_checks": "Captured event types, with the publisher's log against the bus",
    "subscribers": "Triggers and flows, as Salesforce reports them",
    "workflows": "Workflows by state and last checkpoint",
    "tiers": "What each tier served",
    "incident_trips": "Incidents behind a breaker",
    "breaker_replay": "Candidate breakers, replayed on the real calls",
    "concurrency": "Reply time by conversations at once",
    "drift": "Drift in each test: seconds, or the share of turns that failed",
}

HEADINGS = {
    "low": "Low",
    "high": "High",
    "judged": "Conversations",
    "is_provisional": "Provisional",
    "is_hole": "Whole org",
    "previous_seconds": "Previous median",
    "retry_seconds": "Retry time",
}


def heading(column: str) -> str:
    name = re.sub(r"^(is|has)_|_(at|on|seconds)$", "", column).replace("_", " ")
    return HEADINGS.get(column, name if name[1:2].isdigit() else name[0].upper() + name[1:])


def cell(column: str, value: Any, zone: ZoneInfo) -> str:
    """A column's name says its unit."""
    match value:
        case None:
            return {
                "ended_at": "ongoing",
                "agent": "All agents",
                "time_to_trip_seconds": "never",
            }.get(column, "–")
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
        case float() if column in ("risk", "first_third", "last_third"):
            return f"{value:.2f}"
        case float():
            return f"{value:,.1f}"
        case list():
            return ", ".join(map(str, value))
    return str(value)
