"""Logs that Salesforce does not keep, so the customer's Apex writes them to custom objects."""

from afaudit.tables.declaration import RECORD_ID, Column, Table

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
    ),
    signature=("Tier__c", "SessionId__c", "Succeeded__c", "OccurredAt__c"),
    time_column="occurred_at",
    fallback_key=("session_id", "tier", "occurred_at"),
)
