"""What `sf agent preview` saves: a trace for each turn, a transcript and metadata."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from afaudit.sources.conversations import Conversation, Message, Step, Turn

# A channel that starts with Builder is test traffic.
CHANNEL = "Builder: sf agent preview"
MESSAGES = {"UserInputStep": "Input", "PlannerResponseStep": "Output"}

type Json = dict[str, Any]


@dataclass
class _Session:
    agent: str | None = None
    traces: dict[str, Turn] = field(default_factory=dict)
    # Each message of the transcript, by its id, with the plan that it names.
    lines: dict[str, tuple[Message, str | None]] = field(default_factory=dict)


class Previews:
    """Gathers each session from its files, any of which may be missing."""

    def __init__(self) -> None:
        self.sessions: dict[str, _Session] = defaultdict(_Session)
        self.has_mocks = False

    def add(self, document: Json, path: Path, saved_at: datetime) -> None:
        session_id = str(document["sessionId"])
        session, folders = self.sessions[session_id], path.absolute().parts
        if (
            "sessions" in folders[2:]
            and folders[(at := _last(folders, "sessions")) - 2] == "agents"
        ):
            session.agent = session.agent or folders[at - 1]
        session.agent = document.get("agentId") or session.agent
        self.has_mocks |= document.get("mockMode") == "Mock"
        if "plan" in document:
            id = f"{session_id}:{document['planId']}"
            session.traces[id] = _turn(id, document, saved_at)
        elif "role" in document:
            sent_at = datetime.fromisoformat(document["timestamp"])
            if not sent_at.tzinfo:
                raise ValueError(f"{document['timestamp']!r} has no time zone")
            type_ = "Input" if document["role"] == "user" else "Output"
            id = f"{session_id}:{type_}:{sent_at.timestamp()}"
            plans = [one["planId"] for one in document.get("raw") or () if one.get("planId")]
            message = Message(id, type_, sent_at, document.get("text"))
            session.lines[id] = (message, f"{session_id}:{plans[0]}" if plans else None)

    def conversations(self) -> Iterator[Conversation]:
        for id, session in self.sessions.items():
            if turns := _with_transcript(session):
                yield Conversation(id, session.agent, CHANNEL, turns)


def _last(names: tuple[str, ...], name: str) -> int:
    return len(names) - 1 - names[::-1].index(name)


def _with_transcript(session: _Session) -> list[Turn]:
    """The transcript has the messages' own times, the greeting, and turns that left no trace."""
    exchanges: list[list[tuple[Message, str | None]]] = []
    for line in sorted(session.lines.values(), key=lambda one: (one[0].sent_at, one[0].type)):
        if line[0].type == "Input" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(line)
    unclaimed = dict(sorted(session.traces.items(), key=lambda item: item[1].started_at))
    turns = []
    for exchange in exchanges:
        said = [message for message, _ in exchange]
        alike = (id for id, one in unclaimed.items() if _opening(one) == said[0].text)
        id = next((plan for _, plan in exchange if plan), None) or next(alike, said[0].id)
        turn = unclaimed.pop(id, None) or Turn(id, None, said[0].sent_at, said[-1].sent_at)
        turn.started_at = min(turn.started_at, said[0].sent_at)
        turn.messages = _numbered(id, said) if len(said) >= len(turn.messages) else turn.messages
        turns.append(turn)
    return turns + list(unclaimed.values())


def _opening(turn: Turn) -> str | None:
    return turn.messages[0].text if turn.messages else None


def _numbered(turn_id: str, messages: list[Message]) -> list[Message]:
    """The same ids from a trace as from a transcript, so that the two merge."""
    return [replace(one, id=f"{turn_id}:message-{place}") for place, one in enumerate(messages)]


def _turn(id: str, trace: Json, saved_at: datetime) -> Turn:
    items = trace["plan"]
    starts = [_instant(item["startExecutionTime"]) for item in items if _is_timed(item)]
    clock = min(starts, default=saved_at)
    turn = Turn(id, trace.get("topic") or trace.get("intent"), clock, clock)
    for place, item in enumerate(items):
        # In older traces only calls have times. The rest follow the call before them.
        start = _instant(item["startExecutionTime"]) if _is_timed(item) else clock
        end = _instant(item["endExecutionTime"]) if item.get("endExecutionTime") else start
        clock = max(clock, end)
        if item["type"] in MESSAGES:
            turn.messages.append(Message("", MESSAGES[item["type"]], start, item.get("message")))
        elif step := _step(item):
            type_, name, *payloads = step
            turn.steps.append(Step(f"{id}:step-{place:04}", type_, name, start, end, *payloads))
    turn.ended_at, turn.messages = clock, _numbered(id, turn.messages)
    return turn


def _step(item: Json) -> tuple[Any, ...] | None:
    """Type, name, input, output and error, as Data 360 has them. None for bookkeeping."""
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
            call = item["function"]
            input = {"actionName": call["name"], "actionInput": call.get("input")}
            output = {"actionName": call["name"], "actionResponse": call.get("output")}
            return "ACTION_STEP", call["name"], input, output, call.get("errors") or None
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


def _instant(milliseconds: float) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=milliseconds)
