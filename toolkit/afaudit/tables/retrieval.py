"""What retrievers were asked and what they returned."""

from afaudit.tables.declaration import ID, ORG_ID, Column, Table

REQUEST_ID = Column("request_id", "aIRetrieverRequestId", "quoted")

REQUESTS = Table(
    name="retriever_requests",
    salesforce_name="AIRetrieverRequest",
    api_pattern="{}__dll",
    columns=(
        ID,
        Column("retriever", "retrieverApiName"),
        Column("query", "queryText", "text"),
        Column("trace_id", "traceId", "quoted"),
        Column("session_id", "sessionId", "quoted"),
        Column("requested_at", "requestTimestamp", "time"),
        ORG_ID,
    ),
    signature=("retrieverApiName", "Id", "requestTimestamp"),
    time_column="requested_at",
    fallback_key=("retriever", "trace_id", "requested_at"),
    is_keyed_by_conversation=True,
)

RESPONSES = Table(
    name="retriever_responses",
    salesforce_name="AIRetrieverResponse",
    api_pattern="{}__dll",
    columns=(
        ID,
        REQUEST_ID,
        Column("result", "resultText", "payload"),
        Column("record_id", "sourceRecordId", "record_id"),
        Column("rank", "sortIndexNumber", "number"),
        Column("score", "scoreNumber", "number"),
        Column("responded_at", "responseTimestamp", "time"),
        ORG_ID,
    ),
    signature=("resultText", "aIRetrieverRequestId"),
    time_column="responded_at",
    fallback_key=("request_id", "rank", "record_id"),
)

METRICS = Table(
    name="retriever_metrics",
    salesforce_name="AiRetrieverQualityMetric",
    api_pattern="ssot__{}__dlm",
    columns=(
        ID,
        REQUEST_ID,
        Column("gateway_request_id", "AiGatewayRequestId", "quoted"),
        Column("trace_id", "RetrieverTraceId", "quoted"),
        Column("faithfulness", "FaithfulnessRelevancyScoreNumber", "number"),
        Column("answer_relevancy", "AnswerRelevancyScoreNumber", "number"),
        Column("context_precision", "ContextPrecisionScoreNumber", "number"),
        Column("created_at", "MetricCreatedTimestamp", "time"),
        ORG_ID,
    ),
    signature=("FaithfulnessRelevancyScoreNumber", "Id"),
    time_column="created_at",
    fallback_key=("request_id", "gateway_request_id"),
    synced="on_request",
)
