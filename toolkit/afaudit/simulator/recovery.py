"""The simulated org's fallback chain and circuit breakers, as their logs tell it."""

from itertools import pairwise

from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Scenario
from afaudit.simulator.traces import Trace

TIERS = ("Primary", "Reduced", "Rules", "Human")
FAILURES_TO_TRIP, PAUSE_SECONDS = 2, 60


def write_fallbacks(rows: Rows, trace: Trace) -> None:
    for turn in trace.conversation.turns:
        if turn.failure not in (None, "llm_outage"):
            continue
        depths = (2, 2, 3, 3, 4) if turn.is_served else (3,)
        depth = rows.random.choice(depths) if turn.failure else 1
        chain = {"session_id": trace.session_id, "correlation_id": rows.uuid()}
        for place, tier in enumerate(TIERS[:depth], start=1):
            is_success = place == depth and (turn.is_served or not turn.failure)
            rows.add_record(
                "fallback_log",
                "a03",
                tier=tier,
                is_success=str(is_success).lower(),
                is_context_passed=str(not trace.injects("lost_context", 0.7)).lower(),
                occurred_at=turn.at + place,
                **chain,
            )


def write_breaker(
    rows: Rows, scenario: Scenario, agent: str, calls: list[tuple[float, bool]]
) -> None:
    """Log a breaker's states. Each trial call is logged first as HalfOpen."""

    def log(state: str, at: float) -> None:
        rows.add_record("breaker_log", "a04", service=agent, state=state, occurred_at=at)

    log("Closed", scenario.start)
    failures, is_open = 0, False
    for (at, is_failed), (next_at, _) in pairwise(calls):
        failures = failures + 1 if is_failed else 0
        if is_open and not is_failed:
            log("Closed", at + 0.002)
            is_open = False
        elif failures >= FAILURES_TO_TRIP and "breaker_never_opens" not in scenario.defects:
            if not is_open or "breaker_ignored" not in scenario.defects:
                log("Open", at + 0.002)
            is_open = "breaker_flaps" not in scenario.defects
            if "breaker_ignored" not in scenario.defects:
                trial_at = max(min(at + PAUSE_SECONDS, next_at - 0.002), at + 0.004)
                log("HalfOpen" if is_open else "Closed", trial_at)
