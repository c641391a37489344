"""Sessions in the odd shapes that real orgs have."""

import json
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from afaudit.simulator import dialogue, lifelike, payloads
from afaudit.simulator.plan import HOUR_WEIGHTS, SETTLING_SECONDS, Conversation, Turn
from afaudit.simulator.quiet import QuietFaults
from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Agent, Scenario
from afaudit.simulator.traces import LIVE_CHANNEL, NOTHING, Trace

PREVIEW_VARIABLES = json.dumps({"__supports_result_display__": True})
PLATFORM_FAILURE = "Error behavior threshold exceeded: system_error (value: -1)"


def write_quirks(rows: Rows, scenario: Scenario, quiet: QuietFaults) -> Iterator[Quirk]:
    """Write each quirk about once in a thousand conversations."""
    random = rows.random
    for agent in scenario.agents:
        sessions = agent.conversations_per_day * scenario.days
        # Empty sessions are far commoner than the others.
        kinds = [*QUIRKS * (sessions // 1000), *[_Empty] * (sessions // 50)]
        times = lifelike.times if scenario.is_lifelike else _even_times
        for kind, at in zip(kinds, times(random, scenario), strict=False):
            if at < scenario.end - SETTLING_SECONDS:
                conversation = _one_turn(agent, at)
                is_silenced = quiet.silences(replace(conversation, is_test=kind.outcome == "test"))
                # A silenced one is written and thrown away, so that later ones stay the same.
                trace = kind(Rows(random) if is_silenced else rows, scenario, conversation)
                trace.write()
                if not is_silenced:
                    yield trace


def _even_times(random: Random, scenario: Scenario) -> Iterator[float]:
    while True:
        hour = random.choices(range(24), HOUR_WEIGHTS)[0] + random.random()
        yield scenario.start + (random.randrange(scenario.days) * 24 + hour) * 3600


def _one_turn(agent: Agent, at: float) -> Conversation:
    return Conversation(agent, agent.topics[0], at, False, False, [Turn(at + 20)])


class Quirk(Trace):
    outcome = "completed"

    def __init__(self, rows: Rows, scenario: Scenario, conversation: Conversation) -> None:
        is_new = scenario.has_release and scenario.progress(conversation.at) >= 0.5
        super().__init__(rows, scenario, replace(conversation, is_new_version=is_new))

    def _call_model(self, reply: str, tool: str | None = None) -> None:
        texts = payloads.llm("script", self.conversation.topic, self.prompt, "", reply, tool)
        self._step("LLM_STEP", texts, 1)


class _Empty(Quirk):
    """A session row with no interactions and no participants."""

    outcome = "unengaged"

    def write(self) -> None:
        session = {"channel": LIVE_CHANNEL, "messaging_session_id": NOTHING}
        self.rows.add("sessions", id=self.session_id, started_at=self.clock, **session)


class _LivePreview(Quirk):
    """A Builder preview, which has the live channel but no messaging session."""

    outcome = "test"

    def write(self) -> None:
        self.work_item_id = NOTHING
        self.session_columns = {"has_preview_variables": PREVIEW_VARIABLES}
        super().write()

    def _offer(self, status: str, bot_id: str | None = None) -> None:
        """A preview queues no work."""


class _BuiltIn(Quirk):
    """Salesforce's own Setup agent."""

    outcome = "test"

    def write(self) -> None:
        self.conversation.agent = replace(self.conversation.agent, name="Setup_Agent")
        self.agent_type = "Setup"
        super().write()


class _PlatformFailure(Quirk):
    """The model returns nothing, and no step has an error."""

    outcome = "error"

    def _answer(self, turn: Turn, words: dialogue.Exchange) -> None:
        self._say("Output", PLATFORM_FAILURE)


class _RenamedEscalation(Quirk):
    """The script calls its escalation tool `hand_over`, and no transfer follows."""

    outcome = "failed_handoff"

    def _answer(self, turn: Turn, words: dialogue.Exchange) -> None:
        self._call_model("", "hand_over")
        self._say("Output", "One moment while I find someone.")


class _Delegation(Quirk):
    """Another agent answers the turn, in a session of its own."""

    def _answer(self, turn: Turn, words: dialogue.Exchange) -> None:
        self._step("RELATED_AGENT_STEP", ("FIRST_PARTY_DELEGATION", NOTHING, NOTHING), 0.1)
        helper = replace(self.conversation.agent, name="Specialist_Agent")
        delegated = _SubSession(self.rows, self.scenario, _one_turn(helper, self.clock))
        delegated.session_columns = {"parent_session_id": self.session_id}
        delegated.work_item_id = self.work_item_id
        delegated.write()
        self.clock = delegated.clock
        self._say("Output", "Thanks for waiting. Can I help with anything else?")


class _SubSession(Quirk):
    def write(self) -> None:
        self._register()
        self._hear("Please look into this.", started_at := self.clock)
        self._call_model("Done.")
        self._say("Output", "Thank you.")
        self._interaction("TURN", self.conversation.topic, started_at)


QUIRKS = [_LivePreview, _BuiltIn, _PlatformFailure, _RenamedEscalation, _Delegation]
