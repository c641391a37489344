"""Conversations that were saved as trees, as the rows of the five trace tables."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from afaudit.tables import Table, traces


@dataclass(frozen=True)
class Step:
    id: str
    type: str
    name: str | None
    started_at: datetime
    ended_at: datetime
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


@dataclass
class Conversation:
    """Every id in it starts with its own and a colon, by which the store knows where it is from."""

    id: str
    agent: str | None
    channel: str | None
    turns: list[Turn]
    version: str | None = None
    messaging_session_id: str | None = None
    org_id: str | None = None


def trace_rows(conversations: Iterable[Conversation]) -> dict[Table, list[dict[str, Any]]]:
    """Under Salesforce's names for the columns."""
    tables: dict[Table, list[dict[str, Any]]] = defaultdict(list)
    headers: dict[str, list[str]] = {}
    for conversation in conversations:
        for table, values in _rows(conversation):
            if table.name not in headers:
                headers[table.name] = [table.api_column(table.column(name)) for name in values]
            cells = map(_text, values.values())
            tables[table].append(dict(zip(headers[table.name], cells, strict=True)))
    return tables


def _rows(one: Conversation) -> Iterator[tuple[Table, dict[str, Any]]]:
    start = {"started_at": min(turn.started_at for turn in one.turns)}
    session = {"channel": one.channel, "messaging_session_id": one.messaging_session_id}
    yield traces.SESSIONS, {"id": one.id, "org_id": one.org_id, **start, **session}
    if one.agent:
        agent = {"role": "AGENT", "agent": one.agent, "version": one.version}
        yield traces.PARTICIPANTS, {"id": f"{one.id}:agent", "session_id": one.id, **start, **agent}
    for turn in one.turns:
        times = {"started_at": turn.started_at, "ended_at": turn.ended_at}
        kind = {"type": turn.type, "topic_api_name": turn.topic}
        yield traces.INTERACTIONS, {"id": turn.id, "session_id": one.id, **kind, **times}
        for message in turn.messages:
            parents = {"session_id": one.id, "interaction_id": turn.id}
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
