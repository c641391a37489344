"""Did every platform event reach its subscribers, and do retries and workflows finish?"""

from afaudit.audits.core import HIDDEN, Audit, Part, headed, in_unit
from afaudit.audits.events import delivery, measures, recovery
from afaudit.settings.targets import Events
from afaudit.words import duration
lazy from afaudit.audits.events.charts import CHARTS

_LOG = "Have your Apex write Agent_Event_Log__c (see `afaudit init --salesforce`)"

AUDIT = Audit(
    "events",
    parts=(
        Part(
            "Replay gaps",
            delivery.gaps,
            ("event_log",),
            f"{_LOG}, then sync or import it.",
            applies=lambda inquiry: inquiry.settings.subscribers,
        ),
        Part(
            "Subscribers",
            delivery.subscribers,
            remedy="Run `afaudit sync`, or import an export of EventBusSubscriber.",
            # Most orgs have none, which a sync finds with no rows.
            applies=lambda inquiry: "subscribers" in inquiry.scope.loaded,
        ),
        Part(
            "Retry queues",
            recovery.retries,
            remedy=f"{_LOG} with Attempt__c and Status__c.",
            applies=lambda inquiry: inquiry.row("logged")["has_outcomes"],
        ),
        Part(
            "Workflows",
            recovery.workflows,
            remedy=f"{_LOG} with CorrelationId__c, Step__c and Status__c.",
            applies=lambda inquiry: inquiry.row("logged")["has_steps"],
        ),
    ),
    measures=measures,
    settings=Events,
    charts=lambda: CHARTS,
    values=delivery.query_values,
    titles={
        "deliveries": "Deliveries, with the time from publishing to receipt",
        "gaps": "Replay gaps",
        "unwatched": "Event types that cannot be checked",
        "long_silences": "Subscribers that logged nothing for longer than events are kept",
        "bus_checks": "Captured event types, with the publisher's log against the bus",
        "subscribers": "Triggers and flows, as Salesforce reports them",
        "workflows": "Workflows by state and last checkpoint",
    },
    columns={
        "retries_missed": HIDDEN,
        "last_late_at": HIDDEN,
        **in_unit(duration, "silent_seconds"),
        **headed(
            due="Events due",
            awaited="Not yet due",
            resume_after="Resume after replay id",
            seen_on="Last reported",
        ),
    },
)
