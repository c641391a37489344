"""The platform under the agents: jobs, limits, event subscribers and Apex event logs."""

from dataclasses import replace

from afaudit.tables.declaration import MODIFIED_AT, RECORD_ID, STATUS, Column, Table

# Salesforce keeps only the present state of these, so each sync stamps what it saw.
OBSERVED_AT = Column("observed_at", "ObservedAt", "time")
NO_ID = Column("id", "RowId")
JOB_TYPES = (
    *("Future", "SharingRecalculation", "ScheduledApex", "BatchApex", "BatchApexWorker"),
    *("TestRequest", "TestWorker", "ApexToken", "Queueable"),
)

ASYNC_JOBS = Table(
    name="async_jobs",
    salesforce_name="AsyncApexJob",
    columns=(
        replace(RECORD_ID, labels="Apex Job ID"),
        Column(
            "class_name",
            "ApexClass.Name",
            labels="Apex Class Name|Apex Class: Class Name|Class Name|Apex Class",
        ),
        Column("method", "MethodName", labels="Apex Method"),
        Column("type", "JobType", choices=JOB_TYPES),
        STATUS,
        Column("error", "ExtendedStatus", "text", labels="Status Detail"),
        Column(
            "errors",
            "NumberOfErrors",
            "number",
            needed_for="batches that failed",
            labels="Failures",
        ),
        Column("batches_processed", "JobItemsProcessed", "number", labels="Batches Processed"),
        Column("batches", "TotalJobItems", "number", labels="Total Batches"),
        Column("parent_id", "ParentJobId", "record_id"),
        Column("created_at", "CreatedDate", "time", labels="Submitted Date"),
        Column("completed_at", "CompletedDate", "time", labels="Completion Date"),
        MODIFIED_AT,
    ),
    signature=("JobType", "Id", "Status", "CreatedDate"),
    time_column="created_at",
    fallback_key=("class_name", "type", "created_at"),
    open_statuses=("Holding", "Queued", "Preparing", "Processing"),
    final_statuses=("Completed", "Aborted", "Failed"),
)

FLEX_QUEUE = Table(
    name="flex_queue",
    salesforce_name="FlexQueueItem",
    columns=(
        NO_ID,
        Column("job_id", "AsyncApexJobId", "record_id"),
        Column("position", "JobPosition", "number"),
        OBSERVED_AT,
    ),
    signature=("JobPosition", "AsyncApexJobId", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("job_id", "observed_at"),
    is_empty_when_well=True,
)

LIMITS = Table(
    name="limits",
    salesforce_name="Limits",
    columns=(
        NO_ID,
        Column("name", "Name"),
        Column("maximum", "Max", "number"),
        Column("remaining", "Remaining", "number"),
        OBSERVED_AT,
    ),
    signature=("Remaining", "Name", "Max", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("name", "observed_at"),
)

SUBSCRIBERS = Table(
    name="subscribers",
    salesforce_name="EventBusSubscriber",
    columns=(
        NO_ID,
        Column("name", "Name"),
        Column("topic", "Topic"),
        Column("external_id", "ExternalId"),
        Column("status", "Status"),
        Column("retries", "Retries", "number"),
        Column("error", "LastError", "text"),
        Column("last_processed", "LastProcessed|Position"),
        Column("last_published", "LastPublished|Tip"),
        OBSERVED_AT,
    ),
    signature=("Topic", "Name", "Status", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("name", "topic", "external_id", "observed_at"),
)

_LOG_ROW = (
    NO_ID,
    Column("request_id", "REQUEST_ID", "quoted"),
    Column("occurred_at", "TIMESTAMP_DERIVED", "time"),
)

APEX_EXCEPTIONS = Table(
    name="apex_exceptions",
    salesforce_name="ApexUnexpectedException",
    columns=(
        *_LOG_ROW,
        Column("type", "EXCEPTION_TYPE", "quoted"),
        Column("category", "EXCEPTION_CATEGORY", "quoted"),
        Column("message", "EXCEPTION_MESSAGE", "text"),
        Column("stack_trace", "STACK_TRACE", "text"),
    ),
    signature=("EXCEPTION_TYPE", "REQUEST_ID", "TIMESTAMP_DERIVED"),
    time_column="occurred_at",
    fallback_key=("request_id", "occurred_at", "type", "message"),
    is_empty_when_well=True,
    is_sporadic=True,
    kept_days=1,
)

APEX_EXECUTIONS = Table(
    name="apex_executions",
    salesforce_name="ApexExecution",
    columns=(
        *_LOG_ROW,
        Column("entry_point", "ENTRY_POINT", "quoted"),
        Column("quiddity", "QUIDDITY", "quoted"),
        Column("cpu_ms", "CPU_TIME", "number"),
        Column("execution_ms", "EXEC_TIME", "number"),
        Column("run_ms", "RUN_TIME", "number"),
        Column("database_ms", "DB_TOTAL_TIME", "number"),
        Column("callout_ms", "CALLOUT_TIME", "number"),
        Column("soql_queries", "NUMBER_SOQL_QUERIES", "number"),
        Column("is_long_running", "IS_LONG_RUNNING_REQUEST", "flag"),
        Column("bot_session_id", "BOT_SESSION_IDENTIFIER", "quoted"),
    ),
    signature=("QUIDDITY", "ENTRY_POINT", "REQUEST_ID", "TIMESTAMP_DERIVED"),
    time_column="occurred_at",
    fallback_key=("request_id", "occurred_at", "entry_point", "quiddity", "execution_ms"),
)
