"""The `[resilience]` section of the settings."""

from typing import Literal, Self

from pydantic import model_validator

from afaudit.settings.fields import Moment, Positive, Section, Share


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
