"""Agentforce Optimization's tags, which hold Salesforce's own scores for each session."""

from afaudit.tables.declaration import ID, ORG_ID, Column, Table
from afaudit.tables.traces import INTERACTION_ID, SESSION_ID

CREATED_AT = Column("created_at", "CreatedDate", "time")

ASSOCIATIONS = Table(
    name="tag_associations",
    salesforce_name="AiAgentTagAssociation",
    columns=(
        ID,
        Column("tag_id", "AiAgentTagId"),
        SESSION_ID,
        Column("moment_id", "AiAgentMomentId"),
        INTERACTION_ID,
        Column("value", "ValueText", "tag_value", may_change=True),
        CREATED_AT,
        ORG_ID,
    ),
    signature=("AiAgentTagId", "Id"),
    time_column="created_at",
    fallback_key=("tag_id", "session_id", "moment_id", "interaction_id", "created_at"),
    api_pattern="ssot__{}__dlm",
    follows_traces=True,
)

TAGS = Table(
    name="tags",
    salesforce_name="AiAgentTag",
    columns=(
        ID,
        Column("definition_id", "AiAgentTagDefinitionId"),
        Column("value", "Value", "tag_value", may_change=True),
        CREATED_AT,
        ORG_ID,
    ),
    signature=("AiAgentTagDefinitionId", "Id", "Value"),
    time_column="created_at",
    fallback_key=("definition_id", "value"),
    api_pattern="ssot__{}__dlm",
    follows_traces=True,
)

DEFINITIONS = Table(
    name="tag_definitions",
    salesforce_name="AiAgentTagDefinition",
    columns=(ID, Column("name", "DeveloperName", may_change=True), CREATED_AT, ORG_ID),
    signature=("DeveloperName", "Id"),
    time_column="created_at",
    fallback_key=("name",),
    api_pattern="ssot__{}__dlm",
    has_common_columns=True,
    follows_traces=True,
)
