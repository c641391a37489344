"""What the events audit measures."""

from afaudit.audits.core import Measure
from afaudit.words import number

REPLAY_GAPS = Measure("replay_gaps", "Replay gaps", number, "due event", reads=("event_log",))
DUPLICATE_DELIVERIES = Measure(
    "duplicate_deliveries", "Duplicate deliveries", number, "receipt", is_headline=True
)
LATE_DELIVERIES = Measure(
    "late_deliveries", "Late deliveries", number, "due event", is_headline=True
)
STOPPED_SUBSCRIBERS = Measure(
    "stopped_subscribers", "Stopped subscribers", number, "subscriber", reads=("subscribers",)
)
VANISHED_REQUESTS = Measure(
    "vanished_requests", "Vanished requests", number, "request", reads=("event_log",)
)
OVER_RETRY_LIMIT = Measure(
    "over_retry_limit", "Retried past the limit", number, "request", reads=("event_log",)
)
DEAD_LETTERS = Measure("dead_letters", "Dead letters", number, "request", is_headline=True)
STALLED_WORKFLOWS = Measure(
    "stalled_workflows", "Stalled workflows", number, "workflow", reads=("event_log",)
)
REPEATED_STEPS = Measure(
    "repeated_steps", "Steps that ran twice", number, "workflow", reads=("event_log",)
)
