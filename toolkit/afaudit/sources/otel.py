"""The OTel export of a session. It is not strict OTLP, and its strings are HTML-escaped."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from afaudit.sources.conversations import Conversation, Message, Step, Turn, unescaped

VERDICTS = ("TaskResolution", "InstructionAdherence")
_MESSAGE = re.compile(r"agent\.messages\.(user|assistant)\.(\d+)\.content")
_END = re.compile(r"CLOSED_[A-Z_]+|SESSION_END")


@dataclass(frozen=True)
class _Span:
    id: str
    parent_id: str
    name: str
    started_at: datetime
    ended_at: datetime
    attributes: dict[str, Any]
    error: str | None

    @property
    def is_step(self) -> bool:
        return "step.type" in self.attributes or bool(_END.fullmatch(self.name))

    @property
    def has_messages(self) -> bool:
        return any(map(_MESSAGE.fullmatch, self.attributes))


def conversations(document: dict[str, Any]) -> Iterator[tuple[Conversation, int]]:
    """Yield each session with its count of unused spans."""
    spans: dict[str, list[_Span]] = defaultdict(list)
    facts: dict[str, dict[str, Any]] = defaultdict(dict)
    for resource in document["resourceSpans"]:
        about = _attributes(resource.get("resource") or {})
        for scope in resource.get("scopeSpans") or ():
            for raw in scope.get("spans") or ():
                span = _span(raw)
                known = span.attributes | about
                session_id = _first(known, "session.id", "gen_ai.conversation.id")
                session_id = session_id or str(UUID(raw["traceId"]))
                spans[session_id].append(span)
                facts[session_id] |= known
    for session_id, own in spans.items():
        turns, unused = _turns(session_id, sorted(own, key=lambda span: span.started_at))
        about = facts[session_id]
        conversation = Conversation(
            session_id,
            agent=_first(about, "session.actors.0.name", "gen_ai.agent.name"),
            version=_first(about, "session.actors.0.version"),
            channel=_first(about, "session.channel", "session.channel_type"),
            messaging_session_id=_first(about, "session.messaging_session_id"),
            turns=turns,
        )
        yield conversation, unused


def _turns(session_id: str, spans: list[_Span]) -> tuple[list[Turn], int]:
    # A turn is known by its messages, or by its steps where the messages were left out.
    has_turns = {span.parent_id for span in spans if span.has_messages}
    parents = {span.parent_id for span in spans if "step.type" in span.attributes} - has_turns
    turns = {
        span.id: _turn(f"{session_id}:{span.id}", span)
        for span in spans
        if "step.type" not in span.attributes and (span.has_messages or span.id in parents)
    }
    owners, unused = dict(turns), 0
    latest = None
    for span in spans:
        if span.id in turns:
            latest = turns[span.id]
            continue
        turn, id = owners.get(span.parent_id), f"{session_id}:{span.id}"
        if _END.fullmatch(span.name) and not (turn and turn.type == "SESSION_END"):
            turn = turns[id] = Turn(id, None, span.started_at, span.ended_at, "SESSION_END")
        elif span.is_step and not (turn := turn or latest):
            turn = turns[id] = Turn(id, None, span.started_at, span.ended_at)
        if turn and span.is_step:
            step_id = span.attributes.get("step.id") or span.id
            turn.steps.append(_step(f"{session_id}:{step_id}", span))
            owners[span.id or id] = turn
        elif turn and span.name in VERDICTS:
            turn.steps.append(_verdict(turn, span))
        else:
            unused += span.id not in has_turns
    return list(turns.values()), unused


def _turn(id: str, span: _Span) -> Turn:
    is_end = bool(_END.fullmatch(span.name))
    topic, kind = (None, "SESSION_END") if is_end else (span.name, "TURN")
    turn = Turn(id, topic, span.started_at, span.ended_at, kind)
    for key, text in span.attributes.items():
        if found := _MESSAGE.fullmatch(key):
            is_user = found[1] == "user"
            sent_at = span.started_at if is_user else span.ended_at
            type_ = "Input" if is_user else "Output"
            turn.messages.append(Message(f"{id}:{found[1]}.{found[2]}", type_, sent_at, text))
    return turn


def _step(id: str, span: _Span) -> Step:
    values = span.attributes
    return Step(
        id,
        values.get("step.type", "SESSION_END"),
        span.name,
        span.started_at,
        span.ended_at,
        values.get("input.value"),
        values.get("output.value"),
        _first(values, "error.message", "exception.message") or span.error,
    )


def _verdict(turn: Turn, span: _Span) -> Step:
    words = re.findall(r"\b(?:HIGH|LOW|UNCERTAIN|\w*RESOLVED)\b", str(span.attributes))
    # An explanation may mention other verdicts, so a value that is one comes first.
    words.sort(key=lambda word: word not in span.attributes.values())
    output = f"{span.name}: value={words[0]}" if words else None
    id = f"{turn.id}:{span.name}"
    return Step(
        id, "TRUST_GUARDRAILS_STEP", span.name, span.started_at, span.ended_at, None, output
    )


def _span(raw: dict[str, Any]) -> _Span:
    status = raw.get("status") or {}
    is_failed = status.get("code") in (2, "2", "STATUS_CODE_ERROR", "ERROR")
    start = raw["startTimeUnixNano"]
    return _Span(
        raw.get("spanId") or "",
        raw.get("parentSpanId") or "(none)",
        _plain(raw["name"]),
        _instant(start),
        _instant(raw.get("endTimeUnixNano") or start),
        _attributes(raw),
        _plain(status.get("message") or "Error") if is_failed else None,
    )


def _instant(nanoseconds: str | int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=int(nanoseconds) // 1000)


def _first(values: dict[str, Any], *keys: str) -> Any:
    return next((values[key] for key in keys if values.get(key)), None)


def _attributes(holder: dict[str, Any]) -> dict[str, Any]:
    return _pairs(holder.get("attributes") or [])


def _pairs(items: list[dict[str, Any]]) -> dict[str, Any]:
    return {item["key"]: _plain(item.get("value")) for item in items}


def _plain(value: Any) -> Any:
    """Strip OTLP's type wrappers, which the export omits inside a `kvlistValue`."""
    match value:
        case str():
            return unescaped(value)
        case list():
            return [_plain(item) for item in value]
        case {"kvlistValue": {"values": list(items)}}:
            return _pairs(items)
        case {"arrayValue": dict(array)}:
            return _plain(array.get("values") or [])
        case {"intValue": number}:
            return int(number)
        case {"stringValue": x} | {"boolValue": x} | {"doubleValue": x} | {"kvlistValue": x}:
            return _plain(x)
        case dict():
            return {key: _plain(item) for key, item in value.items()}
    return value
