"""What does the Einstein Trust Layer's audit trail show, and how much does it cover?"""

from afaudit.audits.core import HIDDEN, Audit, Column, Part
from afaudit.audits.trust import content, measures, requests, validation
from afaudit.audits.trust.settings import Trust
from afaudit.words import duration
lazy from afaudit.audits.trust.charts import CHARTS


def _switch_on(*tables: str) -> str:
    return f"Turn on Audit and Feedback in Setup, then sync or import {' and '.join(tables)}."


_SCORES = ("content_categories", "content_quality")
_REQUESTS = _switch_on("GenAIGatewayRequest")

AUDIT = Audit(
    "trust",
    parts=(
        Part(
            "Toxicity",
            content.toxicity,
            _SCORES,
            _switch_on("GenAIContentQuality", "GenAIContentCategory"),
        ),
        Part(
            "Prompt injection", content.injection, _SCORES[:1], _switch_on("GenAIContentCategory")
        ),
        Part(
            "Adherence, resolution and feedback",
            content.quality,
            ("content_categories", "feedback"),
            _switch_on("GenAIContentCategory", "GenAIFeedback"),
        ),
        Part("Personal data and tokens", requests.personal_data, ("gateway_requests",), _REQUESTS),
        Part(
            "Audit coverage",
            requests.coverage,
            ("gateway_requests",),
            f"{_REQUESTS} It needs the traces too.",
        ),
        Part(
            "Response validation",
            validation.examine,
            remedy="Load the steps, and name a JSON Schema for each under [trust.schemas].",
            applies=lambda inquiry: (
                inquiry.settings.schemas or len(inquiry.tables.get("validation", ()))
            ),
        ),
    ),
    measures=measures,
    settings=Trust,
    charts=lambda: CHARTS,
    titles={
        "toxicity": "Toxic text by category",
        "injections": "Conversations with a prompt-injection attempt",
        "quality": "Salesforce's verdicts, and users' feedback",
        "personal_data": "Personal data that reached the model unmasked",
        "unaudited_spans": "Spans in which no call left an audit record",
        "validation": "Responses against their schemas",
    },
    columns={
        "is_over": HIDDEN,
        "retry_seconds": Column("Retry time", duration),
        "unseen": Column("Output not recorded"),
    },
)
