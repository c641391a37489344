"""Flattens conversations into rows of the five trace tables."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from afaudit.tables import Table, traces

# Step types of our own, for what a file shows and Data 360 has no step for.
# The agent asked for a person.
ESCALATION = "ESCALATION"
# The agent asked the user to confirm or supply something before an action runs.
CONFIRMATION = "CONFIRMATION"
# The platform marked the reply as a failure.
FAILURE_REPLY = "FAILURE_REPLY"
# The file has the turn's messages but not its steps. With no end, it has no true times either.
UNRECORDED = "UNRECORDED"
REPLY_STEPS = {
    "Escalate": ESCALATION,
    "Confirm": CONFIRMATION,
    "Inquire": CONFIRMATION,
    "Failure": FAILURE_REPLY,
    "Error": FAILURE_REPLY,
}
ENTITIES = {"quot": '"', "#39": "'", "#x27": "'", "#92": "\\", "lt": "<", "gt": ">", "amp": "&"}
_ENTITY = re.compile(f"&({'|'.join(ENTITIES)});")


@dataclass(frozen=True)
class Step:
    id: str
    type: str
    name: str | None
    started_at: datetime
    ended_at: datetime | None
    input: Any = None
    output: Any = None
    error: Any = None


@dataclass(frozen=True)
class Message:
    id: str
    type: str
    sent_at: datetime
    text: str | None


@dataclass
class Turn:
    id: str
    topic: str | None
    started_at: datetime
    ended_at: datetime
    type: str = "TURN"
    messages: list[Message] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def mark(self, type_: str) -> None:
        """Add a step of one of our own types at the end of the turn, unless it has one."""
        if all(step.type != type_ for step in self.steps):
            at = self.ended_at
            self.steps.append(Step(f"{self.id}:{type_}", type_, None, at, at))

    def mark_reply(self, reply_type: object) -> None:
        """Record what the type of a reply shows. Tests add `ResponseMessage` to its name."""
        if type_ := REPLY_STEPS.get(str(reply_type).removesuffix("ResponseMessage")):
            self.mark(type_)


@dataclass
class Conversation:
    """A session whose ids all start with `<id>:`, which tells the store their origin."""

    id: str
    agent: str | None
    channel: str | None
    turns: list[Turn]
    version: str | None = None
    messaging_session_id: str | None = None
    org_id: str | None = None


def action_step(call: dict[str, Any]) -> tuple[str, str, Any, Any, Any]:
    """The type, name, input, output and error that Data 360 would give a function call."""
    input = {"actionName": call["name"], "actionInput": call.get("input")}
    output = {"actionName": call["name"], "actionResponse": call.get("output")}
    return "ACTION_STEP", call["name"], input, output, call.get("errors") or None


def unescaped(text: str) -> str:
    """Decode the entities that Salesforce's REST layer writes, exactly once."""
    return _ENTITY.sub(lambda found: ENTITIES[found[1]], text)


def from_epoch_ms(milliseconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)


def from_iso(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    if not moment.tzinfo:
        raise ValueError(f"{text!r} has no time zone")
    return moment


def trace_rows(conversations: Iterable[Conversation]) -> dict[Table, list[dict[str, Any]]]:
    """Return each table's rows under Salesforce's column names."""
    tables: dict[Table, list[dict[str, Any]]] = defaultdict(list)
    headers: dict[str, list[str]] = {}
    for conversation in conversations:
        for table, values in _rows(conversation):
            if table.name not in headers:
                headers[table.name] = [table.api_column(table.column(name)) for name in values]
            cells = map(_text, values.values())
            tables[table].append(dict(zip(headers[table.name], cells, strict=True)))
    return tables


def _rows(session: Conversation) -> Iterator[tuple[Table, dict[str, Any]]]:
    id = session.id
    start = {"started_at": min(turn.started_at for turn in session.turns)}
    links = {"channel": session.channel, "messaging_session_id": session.messaging_session_id}
    yield traces.SESSIONS, {"id": id, "org_id": session.org_id, **start, **links}
    if session.agent:
        agent = {"role": "AGENT", "agent": session.agent, "version": session.version}
        yield traces.PARTICIPANTS, {"id": f"{id}:agent", "session_id": id, **start, **agent}
    for turn in session.turns:
        times = {"started_at": turn.started_at, "ended_at": turn.ended_at}
        kind = {"type": turn.type, "topic_api_name": turn.topic}
        yield traces.INTERACTIONS, {"id": turn.id, "session_id": id, **kind, **times}
        for message in turn.messages:
            parents = {"session_id": id, "interaction_id": turn.id}
            yield traces.MESSAGES, parents | _renamed(message, text="content")
        for step in turn.steps:
            yield traces.STEPS, {"interaction_id": turn.id} | _renamed(step, name="api_name")


def _renamed(row: Message | Step, **names: str) -> dict[str, Any]:
    return {names.get(name, name): value for name, value in vars(row).items()}


def _text(value: Any) -> str | None:
    if isinstance(value, datetime):
        return value.isoformat()
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
