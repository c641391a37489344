"""What the data cannot show, and what that does to a verdict."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from afaudit.audits.reliability.success import Counts
from afaudit.audits.result import Indicator
from afaudit.audits.scope import Scope
from afaudit.audits.verdicts import MOST_UNSEEN, doubted
from afaudit.database import Row
from afaudit.stats.burn import RULES
from afaudit.stats.incidents import MIN_CONVERSATIONS
from afaudit.tables import TABLES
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
    blind_spots: pl.DataFrame
    holes: pl.DataFrame
    unknown_names: pl.DataFrame
    clock_offset: pl.DataFrame

    def weigh(self, indicator: Indicator) -> Indicator:
        """A pass needs the whole picture. Success has counted its own missing conversations."""
        if indicator.verdict != "pass":
            return indicator
        is_rate, doubt = indicator.name.endswith("_success"), None
        if self.blind_spots["is_grave"].any():
            doubt = "an export lacked a column"
        elif not self.clock_offset.is_empty():
            doubt = "the traces and Omni-Channel disagree on the time"
        elif not is_rate and indicator.agent in self.holes["agent"].drop_nulls():
            doubt = "the data has a hole"
        elif not is_rate and self.loaded["strays"] >= MIN_CONVERSATIONS:
            doubt = "some failures have no known agent"
        return doubted(indicator, doubt)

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
        if max(scope.oldest_at - scope.since, scope.until - scope.newest_at) > timedelta(days=1):
            yield f"The data covers only part of the window: the store runs from {held}."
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
        for source, name in self.blind_spots["source", "column_name"].iter_rows():
            table = TABLES[source]
            yield table.column(name).blind_spot(f"Some of {table.salesforce_name}")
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
