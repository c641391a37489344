"""Did every platform event reach its subscribers, and do retries and workflows finish?"""

from afaudit.audits.events import delivery, recovery
from afaudit.audits.parts import AuditInParts, Part

_LOG = "Have your Apex write Agent_Event_Log__c (see `afaudit init --salesforce`)"

AUDIT = AuditInParts(
    "events",
    Part(
        "Replay gaps",
        delivery.gaps,
        ("event_log",),
        f"{_LOG}, then sync or import it.",
        applies=lambda ask: ask.scope.settings.events.subscribers,
    ),
    Part(
        "Subscribers",
        delivery.subscribers,
        (),
        "Run `afaudit sync`, or import an export of EventBusSubscriber.",
        # Most orgs have none, which a sync finds with no rows.
        applies=lambda ask: "subscribers" in ask.scope.loaded,
    ),
    Part(
        "Retry queues",
        recovery.retries,
        (),
        f"{_LOG} with Attempt__c and Status__c.",
        applies=lambda ask: ask.row("logged")["has_outcomes"],
    ),
    Part(
        "Workflows",
        recovery.workflows,
        (),
        f"{_LOG} with CorrelationId__c, Step__c and Status__c.",
        applies=lambda ask: ask.row("logged")["has_steps"],
    ),
    prepare=delivery.prepare,
)
