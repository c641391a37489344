"""Each audit's section of the settings."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from afaudit.settings.fields import ApiName, Count, Moment, Positive, Section, Share


class TopicTargets(Section):
    success_target: Share = 0.95
    reply_timeout_seconds: Positive = 60


class Targets(TopicTargets):
    min_conversations: Count = 30
    mtbf_target_hours: Positive | None = None
    mttr_target_minutes: Positive | None = None
    latency_p95_target_seconds: Positive | None = None
    escalation_actions: tuple[str, ...] = ()


class AgentTargets(Targets):
    grounding_target: Share | None = None
    topics: dict[str, TopicTargets] = {}


class Grounding(Section):
    accuracy_target: Share = 0.95
    most_unverifiable: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.1
    nli_model: str | None = None
    scorer_share: Annotated[float, Field(gt=0, le=1, strict=True)] = 0.1


class Trust(Section):
    toxicity_threshold: Share = 0.5
    adherence_target: Share = 0.9
    coverage_target: Share = 0.95
    validity_target: Share = 0.99
    most_retries: Count = 5
    # A step's name, and the file with the JSON Schema of what it returns.
    schemas: dict[str, Path] = {}


class Skew(Section):
    most_children: Count = 10_000
    context_cap: Count = 200
    objects: tuple[ApiName, ...] = ()
    ignore: tuple[ApiName, ...] = ()


class Capacity(Section):
    job_success_target: Share = 0.95
    min_jobs: Count = 30
    stuck_after_hours: Positive = 6
    warn_at: Share = 0.75
    breach_at: Share = 0.9
    daily_async_limit: Count = 250_000


class Events(Section):
    # An event type, and those that must receive it.
    subscribers: dict[str, tuple[str, ...]] = {}
    standard_volume: tuple[str, ...] = ()
    late_after_minutes: Positive = 15
    backoff_seconds: Annotated[tuple[Positive, ...], Field(min_length=1)] = (30, 120, 480, 1800)
    most_retries: Count = 5
    stalled_after_minutes: Positive = 60
    final_steps: tuple[str, ...] = ()
    capture: tuple[ApiName, ...] = ()
    most_captured: Count = 1000
    capture_endpoint: Annotated[str, Field(pattern=r"^[A-Za-z0-9.-]+:\d{1,5}$")] = (
        "api.pubsub.salesforce.com:7443"
    )
    # A keepalive, the only sign that a quiet topic has been read to its end, can take 270 s.
    capture_wait_seconds: Annotated[float, Field(gt=0, le=3600, strict=True)] = 300


class TestRun(Section):
    kind: Literal["load", "fault_injection", "chaos", "soak"]
    since: Moment
    until: Moment
    baseline_since: Moment = None
    baseline_until: Moment = None
    fault_started_at: Moment = None
    fault_ended_at: Moment = None
    p95_under_seconds: Positive | None = None
    success_target: Share | None = None
    breaker_opens_within_seconds: Positive | None = None
    breaker: str | None = None
    recovery_within_minutes: Positive | None = None
    no_event_lost: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.baseline_since is None) != (self.baseline_until is None):
            raise ValueError("give both baseline_since and baseline_until, or neither")
        if self.recovery_within_minutes and not self.fault_ended_at:
            raise ValueError("recovery_within_minutes counts from fault_ended_at, so give that too")
        return self


class Resilience(Section):
    chain_success_target: Share = 0.99
    handoff_wait_seconds: Positive = 120
    llm_services: tuple[str, ...] = ()
    is_full_copy: bool = False
    tests: dict[str, TestRun] = {}


class Declared(Section):
    """A maintenance window or a known incident."""

    since: Moment
    until: Moment
    reason: Annotated[str, Field(min_length=1)]
    agent: str | None = None
