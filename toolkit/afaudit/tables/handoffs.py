"""Omni-Channel's records, which say whether a person took over."""

from dataclasses import replace

from afaudit.tables.declaration import MODIFIED_AT, RECORD_ID, STATUS, Column, Table

AGENT_WORK = Table(
    name="agent_work",
    salesforce_name="AgentWork",
    columns=(
        RECORD_ID,
        Column("work_item_id", "WorkItemId", "record_id"),
        STATUS,
        Column("bot_id", "BotId|ExternalBotId", "record_id", needed_for="which rows are people's"),
        Column("requested_at", "RequestDateTime|CreatedDate", "time", labels="Request Date"),
        Column(
            "accepted_at", "AcceptDateTime", "time", needed_for="who accepted", labels="Accept Date"
        ),
        MODIFIED_AT,
    ),
    signature=("WorkItemId", "Id", "AcceptDateTime|RequestDateTime|Status"),
    time_column="requested_at",
    fallback_key=("work_item_id", "bot_id", "requested_at"),
    id_prefix="0Bz",
    open_statuses=("Assigned", "Opened"),
    final_statuses=(
        "Unavailable",
        "Canceled",
        "DeclinedOnPushTimeout",
        "Declined",
        "Transferred",
        "Closed",
    ),
    follows_traces=True,
)

MESSAGING_SESSIONS = Table(
    name="messaging_sessions",
    salesforce_name="MessagingSession",
    columns=(
        replace(RECORD_ID, labels="Session ID"),
        STATUS,
        Column("agent_type", "AgentType"),
        Column("started_at", "StartTime|CreatedDate", "time"),
        MODIFIED_AT,
    ),
    signature=(
        "AgentType|EndedByType|AcceptTime|EndUserMessageCount|MessagingEndUserId|ChannelType",
        "Id",
        "Status",
    ),
    time_column="started_at",
    fallback_key=("started_at",),
    id_prefix="0Mw",
    open_statuses=("New", "Consent", "Waiting", "Active", "Paused", "Inactive"),
    final_statuses=("Error", "Ended"),
    follows_traces=True,
)
