"""Replays the public tau-bench conversations as the session traces of two agents.

The words and the tools' outputs are real. The times are made up, and no tool has arguments.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random

import polars as pl

from afaudit.simulator import Scenario, payloads
from afaudit.simulator.rows import Rows
from afaudit.simulator.traces import LIVE_CHANNEL, NOTHING
from benchmarks.detector_data import Turn, _conversations

AGENTS = {"airline": ("Airline", "Reservations"), "retail": ("Retail", "Orders")}
TRANSFER = "transfer_to_human_agents"
# The retail transcripts do not name their tools, so a transfer is known by its output.
TRANSFER_OUTPUT = "Transfer successful"
# What the platform says in the agent's place. Without it, the turn would seem to lack a reply.
TRANSFER_NOTICE = "User requested escalation to human."
# The simulated customer's signal that the conversation is over.
STOP = "###STOP###"
# A step's median seconds, and the standard deviation of their logarithm.
MODEL_SECONDS, SECONDS_PER_CHARACTER, TOOL_SECONDS, SPREAD = 0.8, 0.004, 0.4, 0.35


def replay(folder: Path, seed: int, per_day: int, copies: int = 1) -> dict[str, pl.DataFrame]:
    """Return tables by API name. The agents' conversations are spread over the same days."""
    if per_day <= 0 or copies <= 0:
        raise ValueError("per_day and copies must be above zero.")
    random = Random(seed)
    rows = Rows(random)
    recorded = list(_conversations(folder))
    seconds = len(recorded) * copies / len(AGENTS) / per_day * 86400
    for task, (agent, topic) in AGENTS.items():
        conversations = [turns for name, _, turns in recorded if name == task] * copies
        random.shuffle(conversations)
        for turns in conversations:
            _Session(rows, agent, topic, Scenario().start + random.uniform(0, seconds)).write(turns)
    return rows.frames()


def _exchanges(turns: list[Turn]) -> Iterator[tuple[str, list[Turn]]]:
    """Yield each of the user's messages with what the agent did about it."""
    starts = [place for place, (role, _, _) in enumerate(turns) if role == "user"]
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=True):
        # The recording stops at the user's goodbye, which must not look like a missed reply.
        if work := turns[start + 1 : end]:
            yield turns[start][1].replace(STOP, "").strip(), work


def _parsed(output: str) -> object:
    try:
        return json.loads(output)
    except ValueError:
        return output


class _Session:
    def __init__(self, rows: Rows, agent: str, topic: str, at: float) -> None:
        self.rows, self.agent, self.topic, self.clock = rows, agent, topic, at
        self.id, self.work_item_id = rows.uuid(), rows.record_id("0Mw")
        self.interaction_id = NOTHING
        self.is_transferred = False

    def write(self, turns: list[Turn]) -> None:
        self._register()
        prompt = next((text for role, text, _ in turns if role == "system"), "")
        for question, work in _exchanges(turns):
            self.clock += self.rows.random.uniform(10, 45)
            self._turn(prompt, question, work)
        self.clock += 5
        self.interaction_id = self.rows.uuid()
        reason = "CLOSED_TRANSFERRED" if self.is_transferred else "CLOSED_USER_REQUEST"
        self._step("SESSION_END", (reason, NOTHING, NOTHING), 0)
        self._interaction("SESSION_END", NOTHING, self.clock)
        if self.is_transferred:
            self._offer(bot_id=None)

    def _register(self) -> None:
        session = {"channel": LIVE_CHANNEL, "messaging_session_id": self.work_item_id}
        self.rows.add("sessions", id=self.id, started_at=self.clock, **session)
        for role, agent, version, participant_id in (
            ("AGENT", self.agent, "v1", payloads.PLANNER_ID),
            ("USER", NOTHING, NOTHING, self.rows.record_id("0PA")),
        ):
            self.rows.add(
                "participants",
                id=self.rows.uuid(),
                session_id=self.id,
                role=role,
                agent=agent,
                version=version,
                agent_type="EinsteinServiceAgent",
                participant_id=participant_id,
                started_at=self.clock,
            )
        self._offer(bot_id=self.rows.record_id("0Xx"))

    def _turn(self, prompt: str, question: str, work: list[Turn]) -> None:
        self.interaction_id, started_at = self.rows.uuid(), self.clock
        self._say("Input", question)
        tools = [
            TRANSFER if text.strip() == TRANSFER_OUTPUT else name or "tool"
            for _, text, name in work
        ]
        for place, (role, text, _) in enumerate(work):
            text = text.strip()
            if role == "tool":
                self._act(tools[place], text)
                continue
            # The retail transcripts write a call with no words as "None".
            reply = "" if text == "None" else text
            is_call = place + 1 < len(work) and work[place + 1][0] == "tool"
            tool = tools[place + 1] if is_call else None
            texts = payloads.llm("script", self.topic, prompt, question, reply, tool)
            self._step("LLM_STEP", texts, MODEL_SECONDS + SECONDS_PER_CHARACTER * len(reply))
            if reply:
                self._say("Output", reply)
        self._interaction("TURN", f"{self.topic}_{payloads.PLANNER_ID}", started_at)

    def _act(self, tool: str, output: str) -> None:
        _, _, written = payloads.action("script", self.topic, tool, {}, {"result": _parsed(output)})
        # Empty arguments would make every two calls of a tool look like a repeat.
        self._step("ACTION_STEP", (tool, NOTHING, written), TOOL_SECONDS)
        if tool == TRANSFER:
            self.is_transferred = True
            self._say("Output", TRANSFER_NOTICE)

    def _say(self, type_: str, content: str) -> None:
        self.rows.add(
            "messages",
            id=self.rows.uuid(),
            session_id=self.id,
            interaction_id=self.interaction_id,
            type=type_,
            sent_at=self.clock,
            content=content,
        )

    def _step(self, type_: str, texts: payloads.Payloads, seconds: float) -> None:
        started_at = self.clock
        self.clock += seconds * self.rows.random.lognormvariate(0, SPREAD)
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
        )

    def _interaction(self, type_: str, topic: str, started_at: float) -> None:
        self.rows.add(
            "interactions",
            id=self.interaction_id,
            session_id=self.id,
            type=type_,
            topic_api_name=topic,
            started_at=started_at,
            ended_at=self.clock,
        )

    def _offer(self, bot_id: str | None) -> None:
        """Record that the agent, or else a person, took the conversation."""
        self.rows.add(
            "agent_work",
            id=self.rows.record_id("0Bz"),
            work_item_id=self.work_item_id,
            status="Closed",
            bot_id=bot_id,
            requested_at=self.clock,
            accepted_at=self.clock + (0 if bot_id else self.rows.random.uniform(1, 90)),
            modified_at=self.clock + 600,
        )
