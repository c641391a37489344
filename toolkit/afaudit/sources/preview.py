"""What `sf agent preview` saves: a trace for each turn, a transcript and metadata."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from afaudit.sources.conversations import (
    UNRECORDED,
    Conversation,
    Message,
    Step,
    Turn,
    action_step,
    from_epoch_ms,
    from_iso,
)

# A channel that starts with Builder is test traffic.
CHANNEL = "Builder: sf agent preview"
MESSAGES = {"UserInputStep": "Input", "PlannerResponseStep": "Output"}

type Json = dict[str, Any]


@dataclass(frozen=True)
class _Line:
    """One message of a transcript, with the turn that it names and the types of its parts."""

    message: Message
    turn_id: str | None
    reply_types: list[str]


@dataclass
class _Session:
    agent: str | None = None
    folders: set[Path] = field(default_factory=set)
    traces: dict[str, Turn] = field(default_factory=dict)
    lines: dict[str, _Line] = field(default_factory=dict)


class Previews:
    """Gathers each session from its files, any of which may be missing."""

    def __init__(self) -> None:
        self.sessions: dict[str, _Session] = defaultdict(_Session)
        # The agent's name, by the folder of a session.
        self.names: dict[Path, str] = {}
        self.has_mocks = False

    def add(self, document: Json, path: Path, saved_at: datetime) -> None:
        session_id = str(document["sessionId"])
        session, folder = self.sessions[session_id], path.absolute().parent
        session.folders.add(folder.parent if folder.name == "traces" else folder)
        in_folder = re.search(r".*/agents/([^/]+)/sessions/", path.absolute().as_posix())
        session.agent = document.get("agentId") or session.agent or (in_folder and in_folder[1])
        self.has_mocks |= document.get("mockMode") == "Mock"
        if "plan" in document:
            id = f"{session_id}:{document['planId']}"
            session.traces[id] = _turn(id, document, saved_at)
        elif "role" in document and (line := _line(session_id, document)):
            session.lines[line.message.id] = line

    def add_name(self, document: Json, path: Path) -> None:
        """Record an agent's name from `session-meta.json` or `index.json`."""
        folder = path.absolute().parent / document.get("sessionId", "")
        self.names[folder] = str(document["displayName"])

    def conversations(self) -> Iterator[Conversation]:
        # A published agent's files give only its bot id. The CLI deletes the name when a session
        # ends, so one session's name serves for all of that agent's.
        names = {
            session.agent: self.names[folder]
            for session in self.sessions.values()
            for folder in sorted(session.folders & self.names.keys())
            if str(session.agent).startswith("0Xx")
        }
        for id, session in self.sessions.items():
            if turns := _with_transcript(session):
                yield Conversation(id, names.get(session.agent, session.agent), CHANNEL, turns)


def _line(session_id: str, entry: Json) -> _Line | None:
    """Parse a transcript entry. Return None for the closing one."""
    parts = entry.get("raw") or ()
    reply_types = [part.get("type") for part in parts]
    type_ = "Input" if entry["role"] == "user" else "Output"
    if type_ == "Output" and not entry.get("text") and set(reply_types) <= {"SessionEnded"}:
        return None
    sent_at = from_iso(entry["timestamp"])
    plans = [f"{session_id}:{part['planId']}" for part in parts if part.get("planId")]
    message = Message(
        f"{session_id}:{type_}:{sent_at.timestamp()}", type_, sent_at, entry.get("text")
    )
    return _Line(message, plans[0] if plans else None, reply_types)


def _with_transcript(session: _Session) -> list[Turn]:
    """Merge in the transcript's message times, greeting and untraced turns."""
    exchanges: list[list[_Line]] = []
    for line in sorted(
        session.lines.values(), key=lambda line: (line.message.sent_at, line.message.type)
    ):
        if line.message.type == "Input" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(line)
    named = [next(filter(None, (line.turn_id for line in lines)), None) for lines in exchanges]
    uses, uses_left = Counter(named), Counter(named)
    unclaimed = dict(sorted(session.traces.items(), key=lambda item: item[1].started_at))
    turns = []
    for exchange, id in zip(exchanges, named, strict=True):
        said = [line.message for line in exchange]
        uses_left[id] -= 1
        is_shared = id is not None and uses[id] > 1
        if id is None:
            alike = (
                id for id in unclaimed if id not in uses and _opening(unclaimed[id]) == said[0].text
            )
            id = next(alike, said[0].id)
        elif is_shared and not _owns_trace(id, said[0], unclaimed, is_last=not uses_left[id]):
            id = said[0].id
        turn = unclaimed.pop(id, None) or Turn(id, None, said[0].sent_at, said[-1].sent_at)
        turn.started_at = min(turn.started_at, said[0].sent_at)
        if is_shared and not turn.steps:
            turn.mark(UNRECORDED)
        if is_shared or len(said) >= len(turn.messages):
            turn.messages = _numbered(id, said)
        if said[0].type == "Input":
            for line in exchange:
                for reply_type in line.reply_types:
                    turn.mark_reply(reply_type)
        turns.append(turn)
    return turns + list(unclaimed.values())


def _owns_trace(id: str, asked: Message, unclaimed: dict[str, Turn], *, is_last: bool) -> bool:
    """Whether this message has the trace. A confirmation and its "yes" can share a plan id."""
    return id in unclaimed and (is_last or _opening(unclaimed[id]) == asked.text)


def _opening(turn: Turn) -> str | None:
    return turn.messages[0].text if turn.messages else None


def _numbered(turn_id: str, messages: list[Message]) -> list[Message]:
    """Number the messages, so that a trace's and a transcript's merge."""
    return [
        replace(message, id=f"{turn_id}:message-{place}") for place, message in enumerate(messages)
    ]


def _turn(id: str, trace: Json, saved_at: datetime) -> Turn:
    items = trace["plan"]
    starts = [from_epoch_ms(item["startExecutionTime"]) for item in items if _is_timed(item)]
    clock = min(starts, default=saved_at)
    turn = Turn(id, trace.get("topic") or trace.get("intent"), clock, clock)
    for place, item in enumerate(items):
        # In older traces only calls have times. The rest follow the call before them.
        start = from_epoch_ms(item["startExecutionTime"]) if _is_timed(item) else clock
        end = from_epoch_ms(item["endExecutionTime"]) if item.get("endExecutionTime") else start
        clock = max(clock, end)
        if item["type"] in MESSAGES:
            turn.messages.append(Message("", MESSAGES[item["type"]], start, item.get("message")))
        elif step := _step(item):
            type_, name, *payloads = step
            turn.steps.append(Step(f"{id}:step-{place:04}", type_, name, start, end, *payloads))
    turn.ended_at, turn.messages = clock, _numbered(id, turn.messages)
    for item in items:
        turn.mark_reply(item.get("responseType"))
    return turn


def _step(item: Json) -> tuple[Any, ...] | None:
    """Return Data 360's type, name, input, output and error, or None for bookkeeping."""
    data = item.get("data") or {}
    match item["type"]:
        case "LLMExecutionStep":
            return "LLM_STEP", *map(item.get, ("promptName", "promptContent", "promptResponse"))
        case "LLMStep":
            sent, answers = item.get("messages_sent"), item.get("response_messages")
            prompt = {"messages": sent} if sent else data.get("prompt_content")
            output = {"gen_ai.output.messages": answers} if answers else data.get("prompt_response")
            return "LLM_STEP", data.get("prompt_name") or data.get("agent_name"), prompt, output
        case "FunctionStep":
            return action_step(item["function"])
        case "UpdateTopicStep" | "TransitionStep":
            return "TOPIC_STEP", item.get("topic") or data.get("to_agent")
        case "ReasoningStep" | "OutputEvaluationStep" if item.get("category"):
            verdict = f"category={item['category']}, reason={item.get('reason')}"
            return "LLM_STEP", "Atlas__GroundednessValidationPrompt", None, verdict
        case "GuardrailsStep":
            verdicts = [
                f"{key[0].upper()}{key[1:]}: value={item[key]}"
                for key in ("instructionAdherence", "taskResolution")
                if item.get(key)
            ]
            return "TRUST_GUARDRAILS_STEP", "InstructionAdherence", None, "; ".join(verdicts)
        case "EventStep" if item.get("isError"):
            return "EVENT_STEP", item.get("eventName"), None, None, item.get("payload") or "Error"
    return None


def _is_timed(item: Json) -> bool:
    return bool(item.get("startExecutionTime"))
