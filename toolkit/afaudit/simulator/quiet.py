"""Plants the quiet faults in planned conversations, and keeps the truth of what they hit."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from afaudit.simulator.lapses import LONGEST_WAIT, UNHELPFUL, add_loop, slow_down
from afaudit.simulator.plan import GOOD_HANDOFFS, SETTLING_SECONDS, Conversation, Turn
from afaudit.simulator.scenario import Fault, QuietKind, Scenario

# No conversation lasts this long.
LONGEST_CONVERSATION = 3600


class QuietFaults:
    def __init__(self, scenario: Scenario) -> None:
        # Its own random numbers, so that a fault changes only the conversations that it hits.
        self.random = Random(f"quiet faults {scenario.seed}")
        self.affected: dict[Fault, list[float]] = {
            fault: [] for fault in scenario.faults if fault.is_quiet
        }
        self._settled_until = scenario.end - SETTLING_SECONDS
        self._windows = [
            (fault.started_at.timestamp(), fault.ended_at.timestamp(), fault)
            for fault in self.affected
        ]

    def strike(self, planned: Conversation) -> Conversation | None:
        """Return the same object if no fault hits it, None if it never starts, or else a copy."""
        if not any(
            fault.agent == planned.agent.name and start - LONGEST_CONVERSATION <= planned.at < end
            for start, end, fault in self._windows
        ):
            return planned
        if self.silences(planned):
            return None
        if not planned.turns:
            return planned
        conversation = replace(planned, turns=[replace(turn) for turn in planned.turns])
        if fault := next(self._hits("loop", conversation, conversation.at), None):
            add_loop(self.random, conversation, fault)
        for turn in conversation.turns:
            if not turn.failure:
                self._strike_turn(conversation, turn)
        self._add_handoff(conversation)
        return planned if conversation == planned else conversation

    def silences(self, conversation: Conversation) -> bool:
        """Decide whether the conversation never starts."""
        if fault := next(self._hits("silence", conversation, conversation.at), None):
            self._record(fault, conversation, conversation.at)
        return fault is not None

    def _strike_turn(self, conversation: Conversation, turn: Turn) -> None:
        for lapse in (*UNHELPFUL, "invention"):
            # Only an answer can state an invented amount, and a loop must stay unbroken.
            is_open = turn.lapse is None or (lapse != "invention" and turn.lapse != "loop")
            if is_open and (fault := next(self._hits(lapse, conversation, turn.at), None)):
                turn.lapse, turn.lapse_fault = lapse, fault
                break
        if turn.lapse_fault:
            self._record(turn.lapse_fault, conversation, turn.at)
        for fault in self._hits("slowdown", conversation, turn.at):
            slow_down(conversation, turn, fault.factor)
            self._record(fault, conversation, turn.at)

    def _add_handoff(self, conversation: Conversation) -> None:
        if conversation.handoff or any(turn.failure for turn in conversation.turns):
            return
        if fault := next(self._hits("handoffs", conversation, conversation.at), None):
            # In the last hours, a handoff with no record of being accepted would be pending.
            is_settled = conversation.at < self._settled_until
            conversation.handoff = self.random.choice(GOOD_HANDOFFS) if is_settled else "accepted"
            pause = LONGEST_WAIT + self.random.uniform(5, 20)
            conversation.handoff_at = conversation.turns[-1].at + pause
            self._record(fault, conversation, conversation.at)

    def _hits(self, kind: QuietKind, conversation: Conversation, at: float) -> Iterator[Fault]:
        for start, end, fault in self._windows:
            applies = (fault.kind, fault.agent) == (kind, conversation.agent.name)
            if applies and start <= at < end and self.random.random() < fault.rate:
                yield fault

    def _record(self, fault: Fault, conversation: Conversation, at: float) -> None:
        if not conversation.is_test:
            self.affected[fault].append(at)
