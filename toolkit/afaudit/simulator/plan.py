"""What happens in each simulated conversation, before any row is written.

Times are seconds since the epoch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Literal

from afaudit.simulator.lifelike import Circumstances, arrivals
from afaudit.simulator.scenario import Agent, Fault, FaultKind, Scenario

type Failure = Literal[
    "llm_outage", "malformed", "governor_limit", "action_error", "slow", "no_reply"
]
# A reply that raises no error and does not help.
type Lapse = Literal["refusal", "loop", "invention", "skipped_action", "empty_result"]
type Handoff = Literal["accepted", "accepted_second", "unrecorded", "declined", "never_transferred"]

BACKGROUND: tuple[Failure, ...] = ("llm_outage", "action_error", "action_error", "slow")
TIMEOUTS: tuple[Failure, ...] = ("slow", "no_reply")
FAILURES: dict[FaultKind, tuple[Failure, ...]] = {
    "llm_outage": ("llm_outage",),
    "malformed": ("malformed",),
    "governor_limit": ("governor_limit",),
    "timeout": TIMEOUTS,
}
GOOD_HANDOFFS: tuple[Handoff, ...] = ("accepted",) * 8 + ("accepted_second", "unrecorded")
BAD_HANDOFFS: tuple[Handoff, ...] = ("declined", "never_transferred")
HANDOFF_RATE = 0.09
HOUR_WEIGHTS = (1,) * 7 + (4,) * 13 + (1,) * 4
# The last hours stay uneventful, since anything unfinished in them would be pending.
SETTLING_SECONDS = 4 * 3600


@dataclass(slots=True)
class Turn:
    at: float
    failure: Failure | None = None
    # The planted fault that caused the failure, if one did.
    fault: Fault | None = None
    # The action fails once and then succeeds, which is no failure.
    is_retried: bool = False
    # A lower tier of the fallback chain answered in its place.
    is_served: bool = False
    lapse: Lapse | None = None
    # The wait for its reply is this many times what it would have been.
    slowdown: float = 1.0
    # The planted fault behind the lapse, if there is one.
    lapse_fault: Fault | None = None


@dataclass(slots=True)
class Conversation:
    agent: Agent
    topic: str
    at: float
    is_test: bool
    is_new_version: bool
    turns: list[Turn] = field(default_factory=list)
    handoff: Handoff | None = None
    handoff_at: float = 0
    # Only a lifelike org has these.
    circumstances: Circumstances | None = None

    @property
    def outcome(self) -> str:
        failures = {turn.failure for turn in self.turns if not turn.is_served} - {None}
        if self.is_test:
            return "test"
        if not self.turns:
            return "unengaged"
        if self.handoff in BAD_HANDOFFS:
            return "failed_handoff"
        if self.handoff:
            return "forced_handoff" if failures else "handoff"
        if failures:
            return "timeout" if failures <= set(TIMEOUTS) else "error"
        return "completed"


def plan(scenario: Scenario) -> Iterator[Conversation]:
    for agent in scenario.agents:
        random = Random(f"{scenario.seed} {agent.name}")
        faults = [
            (fault.started_at.timestamp(), fault.ended_at.timestamp(), fault)
            for fault in scenario.faults
            if fault.agent == agent.name and not fault.is_quiet
        ]
        arrive = arrivals if scenario.is_lifelike else _even_arrivals
        for at, topic, circumstances in arrive(random, scenario, agent):
            yield _converse(random, scenario, agent, faults, at, topic, circumstances)


def _even_arrivals(
    random: Random, scenario: Scenario, agent: Agent
) -> Iterator[tuple[float, str, None]]:
    for day in range(scenario.days):
        midnight = scenario.start + day * 86400
        for hour in random.choices(range(24), HOUR_WEIGHTS, k=agent.conversations_per_day):
            yield midnight + (hour + random.random()) * 3600, random.choice(agent.topics), None


def _converse(
    random: Random,
    scenario: Scenario,
    agent: Agent,
    faults: list[tuple[float, float, Fault]],
    at: float,
    topic: str,
    circumstances: Circumstances | None,
) -> Conversation:
    def strike(moment: float, *, on_handoff: bool) -> Fault | None:
        for start, end, fault in faults:
            applies = start <= moment < end and (fault.kind == "failed_handoff") == on_handoff
            if applies and random.random() < fault.rate:
                return fault
        return None

    is_new = scenario.has_release and scenario.progress(at) >= 0.5
    is_worse = is_new and "worse_release" in scenario.defects
    conversation = Conversation(
        agent, topic, at, random.random() < 0.03, is_new, circumstances=circumstances
    )
    if random.random() < 0.07:
        return conversation
    is_settled = at < scenario.end - SETTLING_SECONDS
    is_stuck = random.random() < scenario.stuck_user_rate
    wanted = random.randint(3, 10) if is_stuck else random.choice((1, 1, 2, 2, 3, 4))
    while len(conversation.turns) < wanted:
        at += random.uniform(15, 50)
        turn = Turn(at, fault=strike(at, on_handoff=False))
        if turn.fault:
            failures = FAILURES[turn.fault.kind]
            turn.failure = random.choice(failures) if is_settled else failures[0]
        elif is_stuck:
            turn.failure = "action_error"
        elif random.random() < scenario.background_failure_rate + (0.15 if is_worse else 0):
            turn.failure = random.choice(BACKGROUND)
        else:
            turn.is_retried = random.random() < 0.02
        if scenario.has_fallbacks and turn.failure == "llm_outage":
            turn.is_served = "exhausted_chain" not in scenario.defects or random.random() < 0.3
        conversation.turns.append(turn)
        at += 100 if turn.failure in TIMEOUTS else 15
        if turn.failure and not is_stuck and random.random() < 0.4:
            break
    has_failed = any(turn.failure for turn in conversation.turns)
    handoff_rate = circumstances.rates["handoff"] if circumstances else HANDOFF_RATE
    if is_settled and random.random() < (0.35 if has_failed else handoff_rate):
        conversation.handoff_at = at + random.uniform(5, 20)
        is_bad = strike(at, on_handoff=True) or random.random() < scenario.handoff_failure_rate
        conversation.handoff = random.choice(BAD_HANDOFFS if is_bad else GOOD_HANDOFFS)
    return conversation
