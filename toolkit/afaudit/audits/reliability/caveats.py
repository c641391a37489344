"""What the data cannot show, and what that does to a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from afaudit.audits.core import Figure
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability.activity import Traffic
from afaudit.audits.reliability.success import UNKNOWN_AGENT, Counts
from afaudit.database import Row
from afaudit.stats.burn import RULES
from afaudit.stats.incidents import MIN_CONVERSATIONS
from afaudit.words import count, percent, target_percent, when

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


@dataclass(frozen=True)
class Caveats:
    scope: Scope
    loaded: Row
    traffic: Traffic
    unknown_names: pl.DataFrame
    clock_offset: pl.DataFrame

    def weigh(self, figure: Figure) -> Figure:
        """Success has counted its own missing conversations. The other figures cannot."""
        if not figure.is_judged:
            return figure
        if self.loaded["has_agent_work"]:
            figure = figure.reading("sessions.messaging_session_id")
        is_rate, holes = figure.name.endswith("_success"), self.traffic.holes["agent"].drop_nulls()
        for doubt, applies in (
            ("the traces and Omni-Channel disagree on the time", len(self.clock_offset)),
            (
                "it may be several agents",
                figure.agent == UNKNOWN_AGENT or not self.loaded["has_participants"],
            ),
            (self.traffic.absence(figure.agent), True),
            ("the data has a hole", not is_rate and figure.agent in holes),
            (
                "some failures have no known agent",
                not is_rate and self.loaded["strays"] >= MIN_CONVERSATIONS,
            ),
        ):
            figure = figure.doubted(doubt, applies)
        return figure

    def notes(self, counts: Counts) -> Iterator[str]:
        scope, loaded = self.scope, self.loaded
        if scope.oldest_at is None or scope.newest_at is None:
            yield "The store has no conversations. Run `afaudit import` or `afaudit sync`."
            return
        yield from (note for flag, note in WITHOUT.items() if not loaded[flag])
        held = f"{when(scope.oldest_at, scope.zone)} to {when(scope.newest_at, scope.zone)}"
        if not any(counts.values()):
            yield f"No production conversation in this window had a user turn. Data: {held}."
            if loaded["has_test_traffic"] and not scope.options.include_test:
                yield "The window has test traffic, which is left out unless you --include-test."
            return
        yield from self._gaps()
        if since := scope.provisional_since:
            yield f"Figures from {when(since, scope.zone)} are provisional: rows can land late."
        for kind, name in self.unknown_names.iter_rows():
            yield f"The settings name the {kind} {name}, which no turn has. Check its spelling."
        for target in sorted({scope.settings.targets(agent).success_target for agent in counts}):
            for rule in RULES:
                if not rule.can_fire(target):
                    yield (
                        f"At a {target_percent(target)} target the {rule.long_hours}-hour "
                        "burn-rate alert can never fire, even if every conversation fails."
                    )

    def _gaps(self) -> Iterator[str]:
        if strays := self.loaded["strays"]:
            yield (
                f"Failures and loose turns of no known agent ({strays:,}) could be any agent's, "
                "so they count against every pass."
            )
        for hours in self.clock_offset["hours"]:
            yield (
                f"Sessions start {abs(hours):g} hours {'after' if hours > 0 else 'before'} their "
                "Omni-Channel records, so one of the two has local times labelled as UTC. Handoffs "
                "and the window may be wrong. Export that one without the Z, and import it with "
                "--timezone."
            )
        if (share := self.loaded["empty_share"] or 0) > MOST_UNSEEN:
            yield (
                f"{percent(share)} of the sessions have no interactions, and are left out as "
                "unengaged. If that is not usual, check that all interactions were exported."
            )
        if unrecorded := self.loaded["unrecorded"]:
            yield (
                f"In {count(unrecorded, 'conversation')} a test or preview did not record a "
                "turn's steps, so only its reply could be judged."
            )
        if unasked := self.loaded["unasked"]:
            yield f"In {count(unasked, 'conversation')} a user's message seems to be missing."
