"""Collects the evidence for each response. The agent's own words never count."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from afaudit.grounding.case import Case, Source
from afaudit.grounding.payloads import parse

# Messages and steps are stamped by different clocks.
CLOCK_SKEW_MS = 1000
# Removing a reply as short as "Yes" from a prompt would take other text with it.
SHORTEST_REMOVED_REPLY = 12
AGENT_ROLES = ("assistant", "agent", "bot", "ai", "model")

_AGENT_LINES = re.compile(
    r"(?ims)^[ \t]*(?:assistant|agent|bot|ai)[ \t]*:.*?"
    r"(?=^[ \t]*(?:user|customer|human|system|tool|function)[ \t]*:|\n[ \t]*\n|\Z)"
)
_VERDICT = re.compile(
    r"\b(?:category=|result\W{1,8})(UNGROUNDED|GROUNDED|SMALL_TALK|PARTIALLY_\w+)"
)
_ARTICLE = re.compile(r"\bk[aA][0-9][a-zA-Z0-9]{12}(?:[A-Z0-5]{3})?\b")
_RUNTIME_ONLY = re.compile(r'^\{(?:\s*"mgr\.[\w.]+"\s*:\s*(?:"\w*"|true|false|null)\s*,?)+\s*\}$')


class Event(NamedTuple):
    """A row of queries/grounding/evidence.sql."""

    session_key: str
    kind: str
    turn: str | None
    at_ms: int
    key: str | None
    id: str | None
    name: str | None
    text: str | None
    is_failed: bool
    evidence_hash: str | None


@dataclass(frozen=True)
class Response:
    message: Event
    case: Case
    # False when something that it rests on was not recorded.
    is_verifiable: bool
    # A greeting is configured text, which no model wrote.
    is_greeting: bool
    salesforce_verdict: str | None

    def fingerprint(self, detector: str) -> str:
        whole = (self.case, self.is_verifiable, self.is_greeting, self.salesforce_verdict)
        text = repr((detector, self.message.name, whole))
        return blake2b(text.encode(), digest_size=12).hexdigest()


def responses(events: Sequence[Event]) -> Iterator[Response]:
    """Yield the agent's responses in one session, given its events in time order."""
    replies = [event for event in events if event.kind == "agent" and event.text]
    for message in replies:
        own = [event for event in events if message.turn and event.turn == message.turn]
        had = [event for event in events if _came_before(event, message)]
        said = tuple(str(reply.text) for reply in replies if reply.at_ms <= message.at_ms)
        prompt, has_tool_results = _prompt(_prompt_text(own, events, message), said)
        actions = [event for event in had if event.kind == "action"]
        lacks_output = any(not call.is_failed and not _has_values(call.text) for call in actions)
        asked = [event.text for event in had if event.kind == "user" and event.text]
        retrieved = [event for event in had if event.kind == "retrieval" and event.text]
        sources = [Source("action", a.text or "", a.name or "", a.is_failed) for a in actions]
        sources += [Source("retrieval", event.text or "", event.name or "") for event in retrieved]
        if prompt:
            sources.append(Source("prompt", prompt))
        worked = [event for event in own if event.kind in ("llm", "action")]
        checks = [event.text or "" for event in own if event.kind == "check"]
        verdicts = [verdict for text in checks for verdict in _VERDICT.findall(text)]
        yield Response(
            message=message,
            case=Case(
                str(message.text),
                (*sources, *(Source("user", text) for text in asked)),
                asked[-1] if asked else "",
                datetime.fromtimestamp(message.at_ms / 1000, UTC).date(),
            ),
            is_verifiable=bool(sources and (worked or prompt))
            and (has_tool_results or not lacks_output),
            is_greeting=not worked and not asked and message is replies[0],
            # An ungrounded draft is retried, so the last verdict is the one on what was sent.
            salesforce_verdict=verdicts[-1] if verdicts else None,
        )


def article_of(source: Source) -> str | None:
    """The retrieved record, or the first Knowledge article that an action's output cites."""
    if source.origin == "retrieval":
        return source.name or None
    found = _ARTICLE.search(source.text) if source.origin == "action" else None
    return found[0] if found else None


def _came_before(event: Event, message: Event) -> bool:
    skew = CLOCK_SKEW_MS if event.turn in (message.turn, None) else 0
    return event.at_ms <= message.at_ms + skew


def _has_values(output: str | None) -> bool:
    return bool(output) and not _RUNTIME_ONLY.match(output or "")


def _prompt_text(own: Sequence[Event], events: Sequence[Event], message: Event) -> str:
    """Return the prompt of the turn's last model call, or the Trust Layer's copy."""
    call = next((event for event in own if event.kind == "llm"), None)
    if call and call.text:
        return call.text
    began = min((event.at_ms for event in own), default=None)
    records = [event for event in events if event.kind == "gateway" and event.text]
    # A record is stamped when it is written, which can be well after the call.
    linked = [event for event in records if call and event.id == call.id]
    later = [event for event in records if began is not None and event.at_ms >= began]
    found = linked or [event for event in later if _came_before(event, message)]
    return str(found[-1].text) if found else ""


def _prompt(text: str, replies: tuple[str, ...]) -> tuple[str, bool]:
    """Return the prompt without the agent's words, and whether it has tool results."""
    prompt, has_tool_results = _without_agent_turns(text)
    for reply in replies:
        if len(reply) >= SHORTEST_REMOVED_REPLY:
            escaped = (json.dumps(reply)[1:-1], json.dumps(reply, ensure_ascii=False)[1:-1])
            for form in (reply, *escaped):
                prompt = prompt.replace(form, " ")
    return prompt.strip(), has_tool_results


@lru_cache(maxsize=64)
def _without_agent_turns(text: str) -> tuple[str, bool]:
    messages = parse(text)
    if isinstance(messages, dict):
        # A payload with no messages holds only the runtime's own keys.
        is_runtime = any(str(key).startswith(("gen_ai.", "mgr.", "af.")) for key in messages)
        listed = messages.get("gen_ai.input.messages") or messages.get("messages")
        messages = (
            parse(listed) if isinstance(listed, str) else listed or ([] if is_runtime else None)
        )
    if not isinstance(messages, list) or not all(isinstance(message, dict) for message in messages):
        return _AGENT_LINES.sub(" ", text), False
    roles = [str(message.get("role")).lower() for message in messages]
    kept = [
        content if isinstance(content := message.get("content") or "", str) else json.dumps(content)
        for role, message in zip(roles, messages, strict=True)
        if role not in AGENT_ROLES
    ]
    prompt = "\n\n".join(_AGENT_LINES.sub(" ", part) for part in kept)
    return prompt, "tool" in roles or "function" in roles
