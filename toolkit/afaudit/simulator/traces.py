"""Writes a planned conversation as trace rows and Omni-Channel records."""

from dataclasses import dataclass, replace

from afaudit.simulator import dialogue, payloads
from afaudit.simulator.lapses import LONGEST_WAIT
from afaudit.simulator.plan import Conversation, Turn
from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Defect, Scenario
from afaudit.simulator.skew import LARGE_ACCOUNT
from afaudit.simulator.speech import Speech

LLM_ERRORS = {
    "llm_outage": "LLM gateway returned 503 Service Unavailable",
    "malformed": "Could not parse the model's response: invalid JSON",
}
ACTION_ERRORS = {
    "governor_limit": "System.LimitException: Apex CPU time limit exceeded",
    "action_error": "System.NullPointerException: Attempt to de-reference a null object",
}
ENDINGS = ("CLOSED_USER_REQUEST", "CLOSED_ACTION", "EXPIRED", None)
CATCH_ALL_TOPICS = ("Off_Topic", "Ambiguous_Question")
NOTHING = "NOT_SET"
LIVE_CHANNEL = "SCRT2 - EmbeddedMessaging"
SECOND_CHANNEL = "SCRT2 - WhatsApp"


@dataclass(frozen=True, slots=True)
class Generation:
    """The model call that wrote a reply."""

    id: str
    request_id: str
    at: float
    question: str
    reply: str


class Trace:
    """One conversation's rows. `clock` moves on as its steps take time."""

    def __init__(self, rows: Rows, scenario: Scenario, conversation: Conversation) -> None:
        self.rows, self.random = rows, rows.random
        self.scenario, self.conversation = scenario, conversation
        self.prompt = dialogue.prompt(self.random, scenario.prompt_characters)
        is_slower = conversation.is_new_version and "slower_release" in scenario.defects
        self.slowness = 1.6 if is_slower else 1.0
        if "creeping_latency" in scenario.defects:
            self.slowness += scenario.progress(conversation.at)
        self.channel = LIVE_CHANNEL
        if circumstances := conversation.circumstances:
            self.slowness *= circumstances.slowness
            self.channel = SECOND_CHANNEL if circumstances.is_on_second_channel else LIVE_CHANNEL
        self.speech = Speech(self.random, conversation)
        self.dialect = conversation.agent.dialect
        self.session_id = rows.uuid()
        self.work_item_id = NOTHING if conversation.is_test else rows.record_id("0Mw")
        self.session_columns: dict[str, str] = {}
        self.agent_type = "EinsteinServiceAgent"
        self.interaction_id = NOTHING
        # The topic that the current turn was routed to.
        self.topic = conversation.topic
        self.clock = conversation.at
        # How long the next steps take, where that is already settled.
        self.durations: list[float] = []
        self.grounded: dict[str, bool] = {}
        self.generations: list[Generation] = []
        # When each call to the model began, and whether it failed.
        self.model_calls: list[tuple[float, bool]] = []

    def injects(self, defect: Defect, share: float) -> bool:
        return defect in self.scenario.defects and self.random.random() < share

    def write(self) -> None:
        self._open()
        for turn in self.conversation.turns:
            self._turn(turn)
        self._close(self._hand_off() if self.conversation.handoff else self.random.choice(ENDINGS))

    def _open(self) -> None:
        self._register()
        self._offer("Closed", bot_id=self.rows.record_id("0Xx"))
        self.interaction_id = NOTHING if self.random.random() < 0.03 else self.rows.uuid()
        self._say("Output", self.speech.greeting())
        self._interaction("TURN", NOTHING, self.clock)

    def _register(self) -> None:
        is_test = self.conversation.is_test
        self.rows.add(
            "sessions",
            id=self.session_id,
            started_at=self.clock,
            channel="Builder" if is_test else self.channel,
            messaging_session_id=self.work_item_id,
            **self.session_columns,
        )
        agent_version = "v4" if self.conversation.is_new_version else "v3"
        for role, agent, version, participant_id in (
            ("AGENT", self.conversation.agent.name, agent_version, payloads.PLANNER_ID),
            ("USER", NOTHING, NOTHING, self.rows.record_id("0PA")),
        ):
            self.rows.add(
                "participants",
                id=self.rows.uuid(),
                session_id=self.session_id,
                role=role,
                agent=agent,
                version=version,
                agent_type=self.agent_type,
                participant_id=participant_id,
                started_at=self.clock,
            )

    def _turn(self, turn: Turn) -> None:
        is_turned_away = turn.lapse == "refusal" and self.random.random() < 0.5
        topic = self.random.choice(CATCH_ALL_TOPICS) if is_turned_away else self.conversation.topic
        self.topic, words = topic, self.speech.exchange(turn)
        if self.injects("unmasked_cards", 0.02):
            words = replace(words, question=f"{words.question} My card is 4111 1111 1111 1111.")
        self._hear(words.question, turn.at)
        name, request, response = payloads.llm(
            self.dialect, topic, self.prompt, words.question, "", words.action
        )
        if error := LLM_ERRORS.get(turn.failure or ""):
            self._step("LLM_STEP", (name, request, NOTHING), 2, payloads.error_text(error))
            self._say("Output", "Sorry, something went wrong. Please try again.")
        else:
            # With no action to choose, the model's only call is the one that writes the reply.
            if words.action:
                self._step("LLM_STEP", (name, request, response), 1)
            self._answer(turn, words)
        self._interaction("TURN", f"{topic}_{payloads.PLANNER_ID}", turn.at)

    def _answer(self, turn: Turn, words: dialogue.Exchange) -> None:
        error = ACTION_ERRORS.get(turn.failure or "")
        if words.action:
            call = (self.dialect, self.topic, words.action, words.arguments, words.record)
            if not turn.failure and self.injects("skewed_account", 0.08):
                self._list_cases(is_large=self.random.random() < 0.5)
            if not turn.failure and self.injects("retry_loop", 0.02):
                failed = payloads.action(*call, "Could not parse: invalid JSON")
                for _ in range(7):
                    self._step("ACTION_STEP", failed, 0.5)
            if turn.is_retried:
                self._step("ACTION_STEP", payloads.action(*call, "Read timed out"), 1)
            self._slow_down(turn, steps=2)
            self._step("ACTION_STEP", payloads.action(*call, error), 1)
        else:
            self._slow_down(turn, steps=1)
        if turn.failure == "no_reply":
            return
        reply = "Sorry, I could not look that up." if error else words.reply
        if turn.failure == "slow":
            self.clock += self.random.uniform(61, 80)
        made = Generation(self.rows.uuid(), self.rows.uuid(), self.clock, words.question, reply)
        self.generations.append(made)
        texts = payloads.llm(self.dialect, self.topic, self.prompt, words.question, reply)
        self._step("LLM_STEP", texts, 1, generation_id=made.id, gateway_request_id=made.request_id)
        response_id = self._say("Output", reply)
        verdict = "SMALL_TALK"
        if not error and words.is_grounded is not None:
            self.grounded[response_id] = words.is_grounded
            # Salesforce's own check misses some errors and imagines a few.
            is_doubted = self.random.random() < (0.01 if words.is_grounded else 0.6)
            verdict = "UNGROUNDED" if is_doubted else "GROUNDED"
        is_resolved = not error and self.random.random() > 0.03
        self._step(
            "TRUST_GUARDRAILS_STEP", payloads.guardrail(self.dialect, is_resolved=is_resolved), 1
        )
        self._step("LLM_STEP", payloads.groundedness(self.dialect, verdict), 1)

    def _slow_down(self, turn: Turn, steps: int) -> None:
        """Time the steps left before the reply now, so that the first can take all the delay."""
        if turn.slowdown > 1:
            self.durations = [self._duration(1) for _ in range(steps)]
            wait = self.clock - turn.at + sum(self.durations)
            self.durations[0] += max(0, min(wait * turn.slowdown, LONGEST_WAIT) - wait)

    def _duration(self, seconds: float) -> float:
        return seconds * self.slowness * (0.4 + min(self.random.expovariate(2), 2))

    def _list_cases(self, *, is_large: bool) -> None:
        account = LARGE_ACCOUNT if is_large else self.rows.record_id("001")
        call = (self.dialect, self.conversation.topic, "List_Cases", {"accountId": account})
        if is_large and self.random.random() < 0.3:
            self._step("ACTION_STEP", payloads.action(*call, {}, "UNABLE_TO_LOCK_ROW"), 4)
        cases = [{"open": "y"}] * (250 if is_large else 3)
        self._step("ACTION_STEP", payloads.action(*call, {"cases": cases}), 4 if is_large else 0.5)

    def _hand_off(self) -> str:
        """Ask for a person, and return the session's end reason."""
        handoff = self.conversation.handoff
        request, promise = self.speech.handoff()
        self._hear(request, self.conversation.handoff_at)
        self._say("Output", promise)
        self._interaction("TURN", "__human__", self.conversation.handoff_at)
        if handoff in ("declined", "accepted_second"):
            self._offer("Declined")
        if handoff in ("accepted", "accepted_second"):
            self._offer("Closed")
        return "EXPIRED" if handoff == "never_transferred" else "CLOSED_TRANSFERRED"

    def _close(self, reason: str | None) -> None:
        self.clock += 5
        if reason:
            self.interaction_id = self.rows.uuid()
            self._step("SESSION_END", (reason, NOTHING, NOTHING), 0)
            self._interaction("SESSION_END", NOTHING, self.clock)
        if self.conversation.handoff and not self.conversation.is_test:
            self.rows.add(
                "messaging_sessions",
                id=self.work_item_id,
                status="Inactive" if self.conversation.handoff == "unrecorded" else "Ended",
                started_at=self.conversation.at,
                modified_at=self.clock + 600,
            )

    def _hear(self, question: str, at: float) -> None:
        self.interaction_id, self.clock = self.rows.uuid(), at
        self._say("Input", question)
        self._step("TOPIC_STEP", ("agent_router", NOTHING, NOTHING), 0.1)

    def _say(self, type_: str, content: str) -> str:
        self.rows.add(
            "messages",
            id=(message_id := self.rows.uuid()),
            session_id=self.session_id,
            interaction_id=self.interaction_id,
            type=type_,
            sent_at=self.clock,
            content=content,
        )
        return message_id

    def _step(
        self,
        type_: str,
        texts: payloads.Payloads,
        seconds: float,
        error: str | None = None,
        **links: str,
    ) -> None:
        started_at = self.clock
        self.clock += self.durations.pop(0) if self.durations else self._duration(seconds)
        if type_ == "LLM_STEP":
            self.model_calls.append((started_at, bool(error)))
        self.rows.add(
            "steps",
            id=self.rows.uuid(),
            interaction_id=self.interaction_id,
            type=type_,
            api_name=texts[0],
            started_at=started_at,
            ended_at=self.clock,
            input=texts[1],
            output=texts[2],
            error=error or self.random.choice(payloads.NO_ERROR),
            **links,
        )

    def _interaction(self, type_: str, topic: str, started_at: float) -> None:
        self.rows.add(
            "interactions",
            id=self.interaction_id,
            session_id=self.session_id,
            type=type_,
            topic_api_name=topic,
            # TelemetryTraceId is left empty, as it often is.
            internal_trace_id=f'{{"internalTraceId":"{self.interaction_id.replace("-", "")}"}}',
            started_at=started_at,
            ended_at=self.clock,
        )

    def _offer(self, status: str, bot_id: str | None = None) -> None:
        if self.conversation.is_test:
            return
        self.clock += 0 if bot_id else 5
        wait = self.random.uniform(1, 90) + (400 if self.injects("slow_pickup", 0.5) else 0)
        self.rows.add(
            "agent_work",
            id=self.rows.record_id("0Bz"),
            work_item_id=self.work_item_id,
            status=status,
            bot_id=bot_id,
            requested_at=self.clock,
            accepted_at=self.clock + wait if status == "Closed" else None,
            modified_at=self.clock + 600,
        )
