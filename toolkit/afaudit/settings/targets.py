"""The audits' sections of the settings that sync, the store or the scorer also read."""

from typing import Annotated

from pydantic import Field

from afaudit.settings.fields import ApiName, Count, Moment, Positive, Section, Share


class TopicTargets(Section):
    success_target: Share = 0.95
    reply_timeout_seconds: Positive = 60


class Targets(TopicTargets):
    min_conversations: Count = 30
    mtbf_target_hours: Positive | None = None
    mttr_target_minutes: Positive | None = None
    latency_p95_target_seconds: Positive | None = None
    release_margin: Share = 0.02
    escalation_actions: tuple[str, ...] = ()


class AgentTargets(Targets):
    grounding_target: Share | None = None
    topics: dict[str, TopicTargets] = {}


class Grounding(Section):
    accuracy_target: Share = 0.95
    most_unverifiable: Annotated[float, Field(ge=0, le=1, strict=True)] = 0.1
    nli_model: str | None = None
    scorer_share: Annotated[float, Field(gt=0, le=1, strict=True)] = 0.1


class Skew(Section):
    most_children: Count = 10_000
    context_cap: Count = 200
    objects: tuple[ApiName, ...] = ()
    ignore: tuple[ApiName, ...] = ()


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


class Declared(Section):
    """A maintenance window or a known incident."""

    since: Moment
    until: Moment
    reason: Annotated[str, Field(min_length=1)]
    agent: str | None = None
