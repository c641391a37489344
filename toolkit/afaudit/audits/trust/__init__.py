"""What does the Einstein Trust Layer's audit trail show, and how much does it cover?"""

from afaudit.audits.parts import AuditInParts, Part
from afaudit.audits.trust import content, requests, validation


def _switch_on(*tables: str) -> str:
    return f"Turn on Audit and Feedback in Setup, then sync or import {' and '.join(tables)}."


_SCORES = ("content_categories", "content_quality")
_REQUESTS = _switch_on("GenAIGatewayRequest")

AUDIT = AuditInParts(
    "trust",
    Part(
        "Toxicity",
        content.toxicity,
        _SCORES,
        _switch_on("GenAIContentQuality", "GenAIContentCategory"),
    ),
    Part("Prompt injection", content.injection, _SCORES[:1], _switch_on("GenAIContentCategory")),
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
        (),
        "Load the steps, and name a JSON Schema for each under [trust.schemas] in afaudit.toml.",
        applies=lambda ask: ask.scope.settings.trust.schemas,
    ),
)
