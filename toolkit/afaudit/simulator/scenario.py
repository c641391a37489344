"""What to simulate: the agents, their traffic, and the faults to plant."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal, get_args

type Dialect = Literal["planner", "python", "script", "script_without_values"]
# A brownout is an `llm_outage` with a rate below one.
type LoudKind = Literal["llm_outage", "malformed", "governor_limit", "timeout", "failed_handoff"]
# A quiet fault raises no error, so the conversation still counts as a success.
type QuietKind = Literal[
    "refusal",
    "loop",
    "invention",
    "slowdown",
    "silence",
    "skipped_action",
    "empty_result",
    "handoffs",
]
type FaultKind = LoudKind | QuietKind
QUIET_KINDS = frozenset(get_args(QuietKind.__value__))
# What can be wrong with the platform and the customer's own patterns, by the audit that finds it.
type Defect = Literal[
    "toxic_replies",
    "injection",
    "low_adherence",
    "unmasked_cards",
    "audit_gap",
    "retry_loop",
    "skewed_account",
    "skewed_owner",
    "growing_parent",
    "failing_jobs",
    "stuck_job",
    "full_flex_queue",
    "runaway_chain",
    "poller",
    "api_exhaustion",
    "tight_headroom",
    "missed_events",
    "stalled_subscriber",
    "late_events",
    "stalled_workflows",
    "repeated_step",
    "no_backoff",
    "endless_retries",
    "vanished_retries",
    "dead_letters",
    "exhausted_chain",
    "lost_context",
    "slow_pickup",
    "worse_release",
    "slower_release",
    "breaker_never_opens",
    "breaker_ignored",
    "breaker_flaps",
    "creeping_latency",
]


@dataclass(frozen=True)
class Agent:
    name: str
    conversations_per_day: int
    dialect: Dialect = "script"
    topics: tuple[str, ...] = ("Orders", "Returns")
    # The share of its answers that misstate the record.
    ungrounded_rate: float = 0.01


@dataclass(frozen=True)
class Fault:
    """For a while, this share of the agent's turns goes wrong in this way.

    The share is of handoffs for `failed_handoff`, of answers for `invention`, and of
    conversations for `loop`, `silence` and `handoffs`.
    """

    kind: FaultKind
    agent: str
    started_at: datetime
    duration: timedelta
    rate: float = 1.0
    # How many times as long a `slowdown` makes the wait for a reply.
    factor: float = 2.0

    def __post_init__(self) -> None:
        if self.factor < 1:
            raise ValueError(f"A fault's factor must be at least 1, not {self.factor}.")

    @property
    def is_quiet(self) -> bool:
        return self.kind in QUIET_KINDS

    @property
    def ended_at(self) -> datetime:
        return self.started_at + self.duration


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    started_at: datetime = datetime(2026, 11, 2, tzinfo=UTC)
    days: int = 7
    agents: tuple[Agent, ...] = (Agent("Service_Agent", 200),)
    faults: tuple[Fault, ...] = ()
    # Shares of turns and of handoffs that fail with no fault behind them.
    background_failure_rate: float = 0.005
    handoff_failure_rate: float = 0.02
    # Share of conversations whose user repeats a request that can never succeed.
    stuck_user_rate: float = 0.002
    prompt_characters: int = 600
    # Also write the Trust Layer's audit trail, async jobs and the customer's logs.
    has_every_source: bool = True
    # The org has a fallback chain and a circuit breaker for each agent.
    has_fallbacks: bool = False
    # Each agent gets a new version halfway through.
    has_release: bool = False
    defects: tuple[Defect, ...] = ()
    # A healthy org that is hard to tell from a sick one: uneven days, topics and languages.
    is_lifelike: bool = False

    @property
    def start(self) -> float:
        return self.started_at.timestamp()

    @property
    def end(self) -> float:
        return self.start + self.days * 86400

    def delayed(self, delay: timedelta) -> Scenario:
        """The same org and faults, this much later."""
        faults = tuple(replace(own, started_at=own.started_at + delay) for own in self.faults)
        return replace(self, started_at=self.started_at + delay, faults=faults)

    def progress(self, at: float) -> float:
        return (at - self.start) / (self.end - self.start)


def demo_scenario(seed: int = 0) -> Scenario:
    """A quiet week, then four in which one agent fails, one is dented and one is healthy.

    The dented one ends by refusing requests, which raises no error.
    """
    start = Scenario.started_at

    def at(day: int, hour: float) -> datetime:
        return start + timedelta(days=day, hours=hour)

    return Scenario(
        seed=seed,
        started_at=start - timedelta(days=7),
        days=35,
        agents=(
            Agent("Service_Agent", 150, "script", ("Orders", "Returns", "Delivery"), 0.005),
            Agent("Billing_Agent", 90, "planner", ("Invoices", "Refunds"), 0.13),
            Agent("HR_Helper", 30, "python", ("Leave", "Payroll"), 0.02),
        ),
        faults=(
            Fault("llm_outage", "Service_Agent", at(3, 10), timedelta(hours=3.5)),
            Fault("llm_outage", "Service_Agent", at(9, 8), timedelta(hours=9), rate=0.4),
            Fault("governor_limit", "Service_Agent", at(16, 9), timedelta(hours=7), rate=0.7),
            Fault("timeout", "Service_Agent", at(23, 13), timedelta(hours=3), rate=0.9),
            Fault("failed_handoff", "Service_Agent", at(18, 0), timedelta(days=2), rate=0.8),
            Fault("malformed", "Billing_Agent", at(14, 11), timedelta(hours=3), rate=0.9),
            Fault("refusal", "Billing_Agent", at(25, 0), timedelta(days=3), rate=0.3),
        ),
        prompt_characters=200,
        has_fallbacks=True,
        has_release=True,
        defects=(
            *("injection", "audit_gap", "skewed_account", "growing_parent", "failing_jobs"),
            *("tight_headroom", "missed_events", "vanished_retries", "exhausted_chain"),
        ),
    )
