"""Tables that afaudit makes itself, from what it reads but does not keep."""

from afaudit.tables.declaration import Column, Table
from afaudit.tables.platform import NO_ID, OBSERVED_AT

# Stands for every lookup of an object that is too small to be skewed.
ANY_FIELD = "(any)"
# Stands for the lookups that the org refused to count.
REFUSED_FIELD = "(refused)"

# Each count of a lookup has one row with no parent, which speaks for all its parents.
PARENT_COUNTS = Table(
    name="parent_counts",
    salesforce_name="ParentCount",
    columns=(
        NO_ID,
        Column("object", "Object"),
        Column("field", "Field"),
        Column("parent_id", "ParentId", "record_id"),
        Column("children", "Children", "number"),
        Column("relative_cost", "RelativeCost", "number"),
        Column("records", "Records", "number"),
        Column("parents", "Parents", "number"),
        Column("kept_above", "KeptAbove", "number"),
        OBSERVED_AT,
    ),
    signature=("KeptAbove", "Object", "Field", "ParentId", "Children", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("object", "field", "parent_id", "observed_at"),
)

# The peak use of one limit in one debug log.
LOG_LIMITS = Table(
    name="log_limits",
    salesforce_name="ApexLog",
    columns=(
        NO_ID,
        Column("log", "LogHash"),
        Column("entry_point", "EntryPoint"),
        Column("namespace", "Namespace"),
        Column("name", "LimitName"),
        Column("used", "Used", "number"),
        Column("maximum", "Max", "number"),
        Column("is_truncated", "IsTruncated", "flag"),
        OBSERVED_AT,
    ),
    signature=("LogHash", "EntryPoint", "LimitName", "Used", "Max", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("log", "namespace", "name"),
)

# Events that were seen on the bus. A replay id is opaque bytes, kept as hexadecimal.
BUS_EVENTS = Table(
    name="bus_events",
    salesforce_name="BusEvent",
    columns=(
        NO_ID,
        Column("event_uuid", "EventUuid"),
        Column("event_type", "EventType"),
        Column("replay_id", "ReplayIdHex"),
        Column("published_at", "PublishedAt", "time"),
    ),
    signature=("ReplayIdHex", "EventUuid", "EventType", "PublishedAt"),
    time_column="published_at",
    fallback_key=("event_uuid", "replay_id"),
)

# One read of one topic: the span in which it saw every event, and any that nobody can see now.
BUS_CAPTURES = Table(
    name="bus_captures",
    salesforce_name="BusCapture",
    columns=(
        NO_ID,
        Column("event_type", "EventType"),
        Column("checkpoint", "CheckpointHex"),
        Column("ended_by", "EndedBy"),
        Column("whole_since", "WholeSince", "time"),
        Column("whole_until", "WholeUntil", "time"),
        Column("lost_since", "LostSince", "time"),
        Column("lost_until", "LostUntil", "time"),
        OBSERVED_AT,
    ),
    signature=("CheckpointHex", "EventType", "EndedBy", "ObservedAt"),
    time_column="observed_at",
    fallback_key=("event_type", "observed_at"),
)

# One test case of one run. Its conversation is in the trace tables, as test traffic.
TEST_RESULTS = Table(
    name="test_results",
    salesforce_name="AgentTestResult",
    columns=(
        NO_ID,
        Column("session_id", "SessionId"),
        Column("name", "TestName"),
        Column("result", "TestResult"),
        Column("failed_checks", "FailedChecks"),
        Column("tested_at", "TestedAt", "time"),
    ),
    signature=("FailedChecks", "SessionId", "TestName", "TestResult", "TestedAt"),
    time_column="tested_at",
    fallback_key=("session_id",),
    synced="never",
)
