"""What the trust audit measures."""

from afaudit.audits.core import STEP_RESULTS, Measure
from afaudit.words import number, percent

TOXIC_RESPONSES = Measure(
    "toxic_responses",
    "Toxic responses",
    number,
    "scored response",
    uses=("content_quality", "content_categories.category"),
)
TOXIC_PROMPTS = Measure("toxic_prompts", "Toxic prompts", number, "prompt")
INJECTION_ATTEMPTS = Measure(
    "injection_attempts",
    "Conversations with injection",
    number,
    "conversation",
    uses=("content_categories.category",),
    is_headline=True,
)
INSTRUCTION_ADHERENCE = Measure(
    "instruction_adherence",
    "Followed instructions",
    percent,
    "response",
    reads=("content_categories.category",),
    uses=("steps",),
    is_higher_better=True,
    is_headline=True,
)
TASK_RESOLUTION = Measure(
    "task_resolution",
    "Tasks fully resolved",
    percent,
    "conversation",
    is_higher_better=True,
    is_headline=True,
)
POSITIVE_FEEDBACK = Measure(
    "positive_feedback",
    "Feedback that is good",
    percent,
    "rating",
    uses=("feedback",),
    is_higher_better=True,
    is_headline=True,
)
UNMASKED_SENSITIVE_PROMPTS = Measure(
    "unmasked_sensitive_prompts",
    "Unmasked card or ID numbers",
    number,
    "prompt",
    reads=("gateway_requests",),
    uses=("content_categories.category",),
)
UNMASKED_SHARE = Measure(
    "unmasked_share", "Prompts with personal data", percent, "prompt", is_headline=True
)
AUDIT_COVERAGE = Measure(
    "audit_coverage",
    "Calls with an audit record",
    percent,
    "call",
    reads=("gateway_requests", "interactions", "steps"),
    is_higher_better=True,
)
VALID_RESPONSES = Measure(
    "valid_responses",
    "Valid responses",
    percent,
    "response",
    is_headline=True,
    reads=STEP_RESULTS,
    is_higher_better=True,
)
RETRY_LOOPS = Measure("retry_loops", "Retry loops", number, "response", reads=STEP_RESULTS)
