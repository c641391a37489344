"""Logs that Salesforce does not keep, so the customer's Apex writes them to custom objects."""

from afaudit.tables.declaration import MODIFIED_AT, RECORD_ID, Column, Table

OCCURRED_AT = Column("occurred_at", "OccurredAt__c", "time")

FALLBACK_LOG = Table(
    name="fallback_log",
    salesforce_name="Agent_Fallback_Log__c",
    columns=(
        RECORD_ID,
        Column("session_id", "SessionId__c"),
        Column("correlation_id", "CorrelationId__c"),
        Column("tier", "Tier__c", "code"),
        Column("is_success", "Succeeded__c", "flag"),
        Column("reason", "Reason__c", "text"),
        Column("is_context_passed", "ContextPassed__c", "flag"),
        OCCURRED_AT,
        MODIFIED_AT,
    ),
    signature=("Tier__c", "SessionId__c", "Succeeded__c", "OccurredAt__c"),
    time_column="occurred_at",
    fallback_key=("session_id", "tier", "occurred_at"),
    is_keyed_by_conversation=True,
)

EVENT_LOG = Table(
    name="event_log",
    salesforce_name="Agent_Event_Log__c",
    columns=(
        RECORD_ID,
        Column("event_uuid", "EventUuid__c"),
        Column("event_type", "EventType__c"),
        Column("role", "Role__c", "code"),
        Column("subscriber", "Subscriber__c"),
        Column("replay_id", "ReplayId__c"),
        Column("correlation_id", "CorrelationId__c"),
        Column("attempt", "Attempt__c", "number"),
        Column("step", "Step__c"),
        Column("status", "Status__c"),
        OCCURRED_AT,
        MODIFIED_AT,
    ),
    signature=("EventUuid__c", "EventType__c", "Role__c", "OccurredAt__c"),
    time_column="occurred_at",
    fallback_key=("event_uuid", "role", "subscriber", "attempt", "step", "occurred_at"),
)

BREAKER_LOG = Table(
    name="breaker_log",
    salesforce_name="Agent_Breaker_Log__c",
    columns=(
        RECORD_ID,
        Column("service", "Service__c"),
        Column("state", "State__c", "code"),
        OCCURRED_AT,
        MODIFIED_AT,
    ),
    signature=("Service__c", "State__c", "OccurredAt__c"),
    time_column="occurred_at",
    fallback_key=("service", "state", "occurred_at"),
    is_sporadic=True,
)

# By the name of their section in the settings.
LOGS = {"fallback": FALLBACK_LOG, "event": EVENT_LOG, "breaker": BREAKER_LOG}
