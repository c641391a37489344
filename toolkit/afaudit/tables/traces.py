"""The session-trace tables of Data 360."""

from dataclasses import replace

from afaudit.tables.declaration import ID, ORG_ID, Column, Table

SESSION_ID = Column("session_id", "AiAgentSessionId")
INTERACTION_ID = Column("interaction_id", "AiAgentInteractionId")
STARTED_AT = Column("started_at", "StartTimestamp", "time")
ENDED_AT = Column("ended_at", "EndTimestamp", "time", may_change=True)
AGENT = Column("agent", "AiAgentApiName")
VERSION = Column("version", "AiAgentVersionApiName")

SESSIONS = Table(
    name="sessions",
    salesforce_name="AiAgentSession",
    columns=(
        ID,
        STARTED_AT,
        Column("channel", "AiAgentChannelType", needed_for="Builder and preview traffic"),
        Column(
            "messaging_session_id",
            "RelatedMessagingSessionId|MessagingSessionId",
            "record_id",
            needed_for="whether a person accepted a transfer",
        ),
        Column("voice_call_id", "RelatedVoiceCallId|VoiceCallId", "record_id"),
        Column("parent_session_id", "PreviousSessionId"),
        Column("has_preview_variables", "VariableText", "preview_mark"),
        ORG_ID,
    ),
    signature=(
        "AiAgentChannelType|AiAgentSessionEndType|SessionEndType|RelatedMessagingSessionId",
        "Id",
        "StartTimestamp",
    ),
    time_column="started_at",
    fallback_key=("started_at", "channel", "messaging_session_id"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
    is_essential=True,
)

PARTICIPANTS = Table(
    name="participants",
    salesforce_name="AiAgentSessionParticipant",
    columns=(
        ID,
        SESSION_ID,
        Column("role", "AiAgentSessionParticipantRole", "code"),
        AGENT,
        VERSION,
        Column("agent_type", "AiAgentType"),
        Column("participant_id", "ParticipantId", "record_id"),
        STARTED_AT,
        ORG_ID,
    ),
    signature=("AiAgentSessionParticipantRole", "AiAgentSessionId"),
    time_column="started_at",
    fallback_key=("session_id", "role", "agent", "version", "participant_id"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
)

INTERACTIONS = Table(
    name="interactions",
    salesforce_name="AiAgentInteraction",
    columns=(
        ID,
        SESSION_ID,
        Column("type", "AiAgentInteractionType", "code"),
        Column("topic_api_name", "TopicApiName", needed_for="topics and escalation attempts"),
        STARTED_AT,
        ENDED_AT,
        Column("trace_id", "TelemetryTraceId"),
        Column("internal_trace_id", "AttributeText", "trace_attribute"),
        ORG_ID,
    ),
    signature=("AiAgentInteractionType", "Id", "AiAgentSessionId", "StartTimestamp"),
    time_column="started_at",
    fallback_key=("session_id", "type", "started_at"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
    is_essential=True,
    is_keyed_by_conversation=True,
)

MESSAGES = Table(
    name="messages",
    salesforce_name="AiAgentInteractionMessage",
    columns=(
        ID,
        SESSION_ID,
        INTERACTION_ID,
        Column("type", "AiAgentInteractionMessageType", "code"),
        Column("sent_at", "MessageSentTimestamp|MessageStartTimestamp", "time"),
        Column("content", "ContentText", "text"),
        ORG_ID,
    ),
    signature=(
        "AiAgentInteractionMessageType",
        "Id",
        "AiAgentInteractionId",
        "MessageSentTimestamp|MessageStartTimestamp",
    ),
    time_column="sent_at",
    fallback_key=("session_id", "interaction_id", "type", "sent_at"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
    is_keyed_by_conversation=True,
)

STEPS = Table(
    name="steps",
    salesforce_name="AiAgentInteractionStep",
    columns=(
        ID,
        INTERACTION_ID,
        Column("type", "AiAgentInteractionStepType", "code"),
        Column("api_name", "Name|NameInterfaceField", needed_for="transfers and retries"),
        STARTED_AT,
        replace(ENDED_AT, needed_for="waits, where there are no messages"),
        Column(
            "input", "InputValueText", "payload", needed_for="whether a retry was the same call"
        ),
        Column(
            "output",
            "OutputValueText",
            "payload",
            needed_for="failed actions",
            ranked_by="has_error_payload",
        ),
        Column(
            "error", "ErrorMessageText", "payload", needed_for="errors", ranked_by="has_error_text"
        ),
        Column("generation_id", "GenerationId"),
        Column("gateway_request_id", "GenAiGatewayRequestId"),
        Column("text_share", "AfauditTextShare", "number", is_computed=True),
        Column("sent_resolution", "AfauditResolution", is_computed=True),
        Column("sent_adherence", "AfauditAdherence", is_computed=True),
        Column("sent_escalation", "AfauditEscalation", "flag", is_computed=True),
        Column("sent_tool", "AfauditTool", is_computed=True),
        Column("sent_empty", "AfauditEmpty", "flag", is_computed=True),
        ORG_ID,
    ),
    signature=("AiAgentInteractionStepType", "Id", "AiAgentInteractionId", "StartTimestamp"),
    time_column="started_at",
    fallback_key=("interaction_id", "type", "api_name", "started_at"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
    is_essential=True,
)

# Read only for the agent's name, where a session has no participant rows.
MOMENTS = Table(
    name="moments",
    salesforce_name="AiAgentMoment",
    columns=(ID, SESSION_ID, AGENT, VERSION, STARTED_AT, ORG_ID),
    signature=("RequestSummaryText|ResponseSummaryText", "AiAgentSessionId", "AiAgentApiName"),
    time_column="started_at",
    fallback_key=("session_id", "agent", "version"),
    api_pattern="ssot__{}__dlm",
    is_trace=True,
)
