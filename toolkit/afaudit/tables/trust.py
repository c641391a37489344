"""The Einstein Trust Layer's audit and feedback tables, under their legacy and standard names."""

from afaudit.tables.declaration import ID, ORG_ID, Column, Table

# When the row was written, so it says nothing of latency.
CREATED_AT = Column("created_at", "timestamp|CreatedDate", "time")
GROUP_ID = Column("generation_group_id", "generationGroupId|GenerationGroupIdentifier", "quoted")


def _audit_table(
    name: str,
    names: str,
    mark: str,
    key: Column,
    *columns: Column,
    is_audited: bool = True,
    is_keyed_by_conversation: bool = False,
) -> Table:
    usual, *others = names.split("|")
    return Table(
        name=name,
        salesforce_name=usual,
        other_names=tuple(others),
        api_pattern="{}__dlm",
        columns=(key, *columns, CREATED_AT, ORG_ID),
        signature=(mark, key.spellings, CREATED_AT.spellings),
        time_column="created_at",
        fallback_key=("created_at", *(col.name for col in columns if col.kind != "text")),
        synced="always" if is_audited else "on_request",
        is_keyed_by_conversation=is_keyed_by_conversation,
    )


GATEWAY_REQUESTS = _audit_table(
    "gateway_requests",
    "GenAIGatewayRequest",
    "gatewayRequestId|FeatureSessionIdentifier|PromptTokenCount|MaskedPromptText",
    Column("id", "gatewayRequestId|Id", "quoted"),
    Column("session_id", "sessionId|FeatureSessionIdentifier", "quoted"),
    GROUP_ID,
    Column("feature", "feature|AiApplicationFeatureName", "quoted"),
    Column("model", "model|AiModelName", "quoted"),
    Column("prompt_template", "promptTemplateDevName|AiPromptTemplateName", "quoted"),
    Column("prompt", "prompt|PromptText", "text"),
    Column("masked_prompt", "maskedPrompt|MaskedPromptText", "text"),
    Column("prompt_tokens", "promptTokens|PromptTokenCount", "number"),
    Column("completion_tokens", "completionTokens|CompletionTokenCount", "number"),
    Column("is_masking_on", "enablePiiMasking|IsPiiMaskingEnabled", "flag"),
    is_keyed_by_conversation=True,
)

GATEWAY_RESPONSES = _audit_table(
    "gateway_responses",
    "GenAIGatewayResponse",
    "generationRequestId|AiGatewayRequestId",
    Column("id", "generationResponseId|Id", "quoted"),
    Column("request_id", "generationRequestId|AiGatewayRequestId", "quoted"),
)

GENERATIONS = _audit_table(
    "generations",
    "GenAIGeneration|GenAiResponseGeneration",
    "responseText|GeneratedResponseText",
    Column("id", "generationId|Id", "quoted"),
    Column("response_id", "generationResponseId|AiGatewayResponseId", "quoted"),
    Column("response", "responseText|GeneratedResponseText", "text"),
)

CONTENT_QUALITY = _audit_table(
    "content_quality",
    "GenAIContentQuality",
    "isToxicityDetected",
    ID,
    Column("parent_id", "parent|SourceReferenceId", "quoted"),
    Column("content_type", "contentType", "code"),
    Column("is_toxic", "isToxicityDetected", "flag"),
)

CONTENT_CATEGORIES = _audit_table(
    "content_categories",
    "GenAIContentCategory|GenAiContentQualityCategory",
    "detectorType|DetectionTypeId",
    ID,
    Column("parent_id", "parent|AiContentQualityId", "quoted"),
    Column("detector", "detectorType|DetectionTypeId"),
    Column("category", "category|CategoryTypeId", needed_for="what a score is of"),
    # A score, a count, or an explanation in prose.
    Column("value", "value|CategoryValueNumber", "text"),
)

FEEDBACK = _audit_table(
    "feedback",
    "GenAIFeedback",
    "feedbackId|FeedbackTypeId",
    Column("id", "feedbackId|Id", "quoted"),
    Column("generation_id", "generationId|RelatedAiResponseGenerationId", "quoted"),
    GROUP_ID,
    Column("rating", "feedback|FeedbackTypeId", "code", may_change=True),
    Column("source", "source|FeedbackSourceId", "code"),
)

FEEDBACK_DETAILS = _audit_table(
    "feedback_details",
    "GenAIFeedbackDetail|GenAiFeedbackAdditionalInfo",
    "feedbackDetailId|feedbackText",
    Column("id", "feedbackDetailId|Id", "quoted"),
    Column("feedback_id", "parent|AiFeedbackId", "quoted"),
    Column("comment", "feedbackText", "text", may_change=True),
    is_audited=False,
)

GROUNDING_RECORDS = _audit_table(
    "grounding_records",
    "GenAIGtwyObjRecord|GenAiGatewayReqObjRec",
    "recordId",
    ID,
    Column("request_id", "parent|AiGatewayRequestId", "quoted"),
    Column("record_id", "recordId", "record_id"),
    Column("record_type", "type|RecordTypeName"),
    Column("label", "name|RecordLabelName", "text"),
    Column("link", "value|RecordLinkText", "text"),
)

CITATIONS = _audit_table(
    "citations",
    "GenAIGtwyObjRecCitationRef|GenAIGtwyObjRecCitation|GenAiGatewayReqObjRecCtn",
    "references|CitationText",
    ID,
    Column("grounding_record_id", "parent|AiGatewayReqObjRecId", "quoted"),
    Column("citation", "references|CitationText", "text"),
    is_audited=False,
)
