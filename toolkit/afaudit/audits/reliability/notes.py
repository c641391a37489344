"""What limits the figures: tables that were never loaded, and the edges of the data."""

from collections.abc import Iterator
from datetime import timedelta

from afaudit.audits.reliability.success import Counts
from afaudit.audits.scope import Scope
from afaudit.audits.words import target_percent, when
from afaudit.database import Row
from afaudit.stats.burn import RULES

WITHOUT = {
    "has_sessions": "No AiAgentSession rows are loaded, so no conversation can be judged.",
    "has_interactions": "No AiAgentInteraction rows are loaded, so no conversation can be judged.",
    "has_steps": "No AiAgentInteractionStep rows are loaded, so errors cannot be seen.",
    "has_messages": (
        "No AiAgentInteractionMessage rows are loaded, so unanswered turns could not be seen, and "
        "each wait is taken from the turn's steps."
    ),
    "has_participants": "No AiAgentSessionParticipant rows are loaded, so agents have no names.",
    "has_agent_work": (
        "No AgentWork rows are loaded, so a transfer that no person accepted could not be seen."
    ),
}


def notes(loaded: Row, counts: Counts, scope: Scope) -> Iterator[str]:
    if scope.oldest_at is None or scope.newest_at is None:
        yield "The store has no conversations. Load the session-trace tables with `afaudit import`."
        return
    yield from (note for flag, note in WITHOUT.items() if not loaded[flag])
    held = f"{when(scope.oldest_at, scope.zone)} to {when(scope.newest_at, scope.zone)}"
    if not any(counts.values()):
        yield f"No production conversation in this window had a user turn. The store covers {held}."
        if loaded["has_test_traffic"] and not scope.options.include_test:
            yield "The window has test traffic, which is left out. Judge it with --include-test."
        return
    if max(scope.oldest_at - scope.since, scope.until - scope.newest_at) > timedelta(days=1):
        yield f"The data covers only part of the window: the store runs from {held}."
    if since := scope.provisional_since:
        yield f"Figures from {when(since, scope.zone)} on are provisional: rows can land days late."
    for target in sorted({scope.settings.targets(agent).success_target for agent in counts}):
        for rule in RULES:
            if not rule.can_fire(target):
                yield (
                    f"At a {target_percent(target)} target the {rule.long_hours}-hour burn-rate "
                    "alert can never fire: it would need more than every conversation to fail."
                )
