"""Chooses the words of one conversation."""

from dataclasses import replace
from random import Random

from afaudit.simulator import dialogue
from afaudit.simulator.phrases import PHRASES
from afaudit.simulator.plan import Conversation, Turn

# How often a user who is asked the same thing again sends the same message again.
REPEAT_SHARE = 0.6


class Speech:
    """Outside a lifelike org, only a lapse has varied wording and draws random numbers for it."""

    def __init__(self, random: Random, conversation: Conversation) -> None:
        self.random, self.conversation = random, conversation
        circumstances = conversation.circumstances
        self.is_varied = circumstances is not None
        self.phrases = PHRASES[circumstances.language if circumstances else "en"]
        self._unused: dict[tuple[str, ...], list[str]] = {}
        self._loop: dialogue.Exchange | None = None

    def greeting(self) -> str:
        return self._pick(self.phrases.greetings) if self.is_varied else "Hello, how can I help?"

    def handoff(self) -> tuple[str, str]:
        """Return the user's request for a person, and the agent's reply."""
        if self.is_varied:
            return self._pick(self.phrases.handoff_requests), self.phrases.handoff_reply
        return "I'd like to talk to a person.", "One moment while I find someone."

    def exchange(self, turn: Turn) -> dialogue.Exchange:
        if turn.lapse == "loop":
            return self._go_round(turn)
        self._loop = None
        words = self._look_up(turn)
        match turn.lapse:
            case "refusal":
                return self._without_action(words, self.phrases.refusals)
            case "skipped_action":
                return self._without_action(words, self.phrases.generalities)
            case "empty_result":
                reply = self._pick(self.phrases.nothing_found).format_map(words.arguments)
                return replace(words, record={"records": []}, reply=reply, is_grounded=None)
        return words

    def _look_up(self, turn: Turn) -> dialogue.Exchange:
        return dialogue.exchange(
            self.random,
            self.conversation.topic,
            turn.at,
            self.conversation.agent.ungrounded_rate,
            is_invented=turn.lapse == "invention",
            question=self._pick(self.phrases.questions) if self.is_varied else dialogue.QUESTION,
            answer=self._pick(self.phrases.answers) if self.is_varied else dialogue.ANSWER,
            refund=self.phrases.refund,
        )

    def _go_round(self, turn: Turn) -> dialogue.Exchange:
        if self._loop is None:
            self._loop = self._without_action(self._look_up(turn), self.phrases.clarifications)
        elif self.random.random() >= REPEAT_SHARE:
            question = self._pick(self.phrases.questions).format_map(self._loop.arguments)
            self._loop = replace(self._loop, question=question)
        return self._loop

    def _without_action(
        self, words: dialogue.Exchange, replies: tuple[str, ...]
    ) -> dialogue.Exchange:
        return replace(words, action=None, reply=self._pick(replies), is_grounded=None)

    def _pick(self, wordings: tuple[str, ...]) -> str:
        """Use every wording before any comes again, so that only a loop looks like one."""
        if not self._unused.get(wordings):
            self._unused[wordings] = self.random.sample(wordings, len(wordings))
        return self._unused[wordings].pop()
