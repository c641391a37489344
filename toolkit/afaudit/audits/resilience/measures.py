"""What the resilience audit measures."""

from afaudit.audits.core import TRACES, Measure
from afaudit.audits.reliability.measures import HANDOFFS, OUTCOMES
from afaudit.words import duration, minutes, number, percent

CHAIN_SUCCESS = Measure(
    "chain_success",
    "Served by some tier",
    percent,
    "request",
    reads=("fallback_log",),
    is_higher_better=True,
)
HANDOFFS_WITHOUT_CONTEXT = Measure(
    "handoffs_without_context",
    "Handoffs without context",
    number,
    "handoff",
    reads=("fallback_log",),
)
CALLS_WHILE_OPEN = Measure(
    "calls_while_open",
    "Calls past an open breaker",
    number,
    "call",
    reads=("breaker_log", "interactions", "steps.api_name"),
)
INCIDENTS_WITHOUT_TRIP = Measure(
    "incidents_without_trip",
    "Incidents with no trip",
    number,
    "incident",
    reads=("breaker_log", *TRACES),
)
TIME_TO_TRIP_SECONDS = Measure(
    "time_to_trip_seconds",
    "Mean time from first failure to trip",
    duration,
    "incident",
    is_headline=True,
)
TIME_TO_CLOSE_SECONDS = Measure(
    "time_to_close_seconds", "Mean time to close", duration, "trip", is_headline=True
)
RELEASE_SUCCESS_CHANGE = Measure(
    "release_success_change",
    "Success",
    lambda change: f"{change * 100:+z.1f} points",
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_higher_better=True,
)
RELEASE_LATENCY_CHANGE = Measure(
    "release_latency_change",
    "Reply time",
    lambda change: f"{change:+z.1f} s",
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
)
RELEASE_SIGNALS_WORSE = Measure(
    "release_signals_worse",
    "Signals that are worse",
    number,
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
)
RELEASE_MEASURES = (RELEASE_SUCCESS_CHANGE, RELEASE_LATENCY_CHANGE, RELEASE_SIGNALS_WORSE)
TEST_P95_SECONDS = Measure(
    "test_p95_seconds", "Reply time, p95", duration, "turn", reads=OUTCOMES, uses=HANDOFFS
)
TEST_SUCCESS = Measure(
    "test_success",
    "Conversation success",
    percent,
    "conversation",
    reads=OUTCOMES,
    uses=HANDOFFS,
    is_higher_better=True,
)
TEST_TRIP_SECONDS = Measure(
    "test_trip_seconds", "From the fault to a trip", duration, "trip", reads=("breaker_log",)
)
TEST_RECOVERY_MINUTES = Measure(
    "test_recovery_minutes", "Time to recover", minutes, "turn", reads=OUTCOMES, uses=HANDOFFS
)
TEST_LOST_EVENTS = Measure(
    "test_lost_events", "Events lost", number, "due event", reads=("event_log",)
)
TEST_DRIFT = Measure(
    "test_drift", "Measures that drift", number, "measure", reads=OUTCOMES, uses=HANDOFFS
)
