"""Each Salesforce table, declared once for the importer, the store and the docs."""

from afaudit.tables import derived, handoffs, platform, retrieval, tags, traces, trust
from afaudit.tables.customer_logs import LOGS
from afaudit.tables.declaration import Column, Table, bare, spelled

__all__ = ["LOGS", "TABLES", "Column", "Table", "bare", "spelled"]

# A file is the first table whose signature it has, so children come before their parents.
TABLES = {
    table.name: table
    for table in (
        traces.STEPS,
        traces.MESSAGES,
        traces.INTERACTIONS,
        traces.PARTICIPANTS,
        traces.MOMENTS,
        traces.SESSIONS,
        tags.ASSOCIATIONS,
        tags.TAGS,
        tags.DEFINITIONS,
        handoffs.AGENT_WORK,
        handoffs.MESSAGING_SESSIONS,
        retrieval.METRICS,
        retrieval.RESPONSES,
        retrieval.REQUESTS,
        trust.FEEDBACK_DETAILS,
        trust.FEEDBACK,
        trust.CONTENT_CATEGORIES,
        trust.CONTENT_QUALITY,
        trust.CITATIONS,
        trust.GROUNDING_RECORDS,
        trust.GENERATIONS,
        trust.GATEWAY_REQUESTS,
        trust.GATEWAY_RESPONSES,
        platform.ASYNC_JOBS,
        platform.FLEX_QUEUE,
        platform.LIMITS,
        platform.SUBSCRIBERS,
        platform.APEX_EXCEPTIONS,
        platform.APEX_EXECUTIONS,
        *LOGS.values(),
        derived.PARENT_COUNTS,
        derived.LOG_LIMITS,
        derived.BUS_EVENTS,
        derived.BUS_CAPTURES,
        derived.TEST_RESULTS,
    )
}
