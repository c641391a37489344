"""Results of `sf agent test run-eval` and of Testing Center, as conversations with verdicts."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

from afaudit.sources.conversations import (
    FAILURE_REPLY,
    UNRECORDED,
    Conversation,
    Message,
    Step,
    Turn,
    action_step,
    from_epoch_ms,
    from_iso,
    unescaped,
)

# A channel that starts with Builder is test traffic.
RUN_EVAL, TESTING_CENTER = "Builder: sf agent test run-eval", "Builder: Testing Center"
FINISHED = ("COMPLETED", "ERROR", "FAILED")
COULD_NOT_RUN = "could not run"

type Json = dict[str, Any]


@dataclass(frozen=True)
class TestCase:
    conversation: Conversation
    name: str
    # Whether each check held, by its name. Checks that were skipped or only scored are left out.
    checks: list[tuple[str, bool]]

    def row(self) -> Json:
        failed = [name for name, has_held in self.checks if not has_held]
        return {
            "SessionId": self.conversation.id,
            "TestName": self.name,
            "TestResult": "fail" if failed else "pass" if self.checks else "unchecked",
            "FailedChecks": ", ".join(dict.fromkeys(failed)) or None,
            "TestedAt": self.conversation.turns[0].started_at.isoformat(),
        }


def is_run_eval(test: Json) -> bool:
    """Tell run-eval results from other tools' results with the same keys."""
    match test["outputs"]:
        case [{"type": str(type_)}, *_]:
            return type_.startswith("agent.")
        case []:
            return bool(test.get("errors")) or test.get("status") == "failed"
    return False


def from_run_eval(tests: list[Json], saved_at: datetime) -> list[TestCase]:
    cases = [_run_eval_case(test, saved_at) for test in tests]
    # A test that never asked for the agent's state does not say whose it is, but its run does.
    known = {(case.conversation.agent, case.conversation.version) for case in cases}
    known.discard((None, None))
    if len(known) == 1:
        for case in cases:
            ((case.conversation.agent, case.conversation.version),) = known
    return cases


def _run_eval_case(test: Json, saved_at: datetime) -> TestCase:
    outputs = test["outputs"] or []
    # Each message that was sent, with the last state that was asked for after it.
    exchanges: list[tuple[Json, Json]] = []
    for output in outputs:
        if output["type"] == "agent.send_message":
            exchanges.append((output, {}))
        elif (
            output["type"] == "agent.get_state"
            and exchanges
            and isinstance(output.get("response"), dict)
        ):
            exchanges[-1][1].update(output["response"].get("planner_response") or {})
    state = next((state for _, state in reversed(exchanges) if state), {})
    properties, context = state.get("sessionProperties") or {}, state.get("sessionContext") or {}
    id = next((output["session_id"] for output in outputs if output.get("session_id")), None)
    id = id or properties.get("sessionId") or _stable_id(test)
    turns = list(_run_eval_turns(id, exchanges, state, _created_at(id) or saved_at))
    checks = [
        (str(check.get("id")), check.get("is_pass") is True)
        for check in test.get("evaluations") or test.get("evaluation_results") or ()
        if check.get("is_pass") is not None or check.get("error_message")
    ]
    if test.get("errors") or (test.get("status") == "failed" and all(held for _, held in checks)):
        checks.append((COULD_NOT_RUN, False))
    if not turns:
        turns = [_untimed_turn(id, _created_at(id) or saved_at, None, None, None, has_run=False)]
    version = (context.get("tags") or {}).get("agent_version_api_name")
    # The org is not recorded, since tests from a sandbox belong beside production's traces.
    conversation = Conversation(id, context.get("agent_name"), RUN_EVAL, turns, version)
    return TestCase(conversation, str(test["id"]), checks)


def _run_eval_turns(
    session_id: str, exchanges: list[tuple[Json, Json]], last_state: Json, clock: datetime
) -> Iterator[Turn]:
    """Yield the turns. Only those followed by a `get_state` have steps."""
    history = last_state.get("conversationHistory") or ()
    asked = [item for item in history if item.get("interactionMessageType") == "user"]
    for place, (sent, state) in enumerate(exchanges):
        id, execution = f"{session_id}:turn-{place}", state.get("lastExecution") or {}
        question = asked[place] if place < len(asked) else {}
        reply = execution.get("message") or {}
        took_ms = execution.get("latency") or sent.get("duration_ms")
        took = timedelta(milliseconds=took_ms or 0)
        if reply.get("timestamp"):
            clock = from_epoch_ms(reply["timestamp"]) - took
        elif stamp := question.get("timestamp"):
            # The history is stamped in seconds, unlike everything else.
            clock = max(clock, from_epoch_ms(stamp * 1000 if stamp < 1e11 else stamp))
        turn = Turn(id, execution.get("topic"), clock, clock + took)
        answer = execution.get("agentResponse") or sent.get("response")
        _add_messages(turn, execution.get("userUtterance") or question.get("contentText"), answer)
        turn.steps = list(_run_eval_steps(turn, execution))
        if not reply or not took_ms:
            turn.steps.append(
                Step(f"{id}:steps", UNRECORDED, None, clock, turn.ended_at if took_ms else None)
            )
        turn.mark_reply(reply.get("messageType"))
        # With no reply and no state, the run failed here. No later row will settle that.
        if not answer and not reply:
            turn.mark(FAILURE_REPLY)
        clock = turn.ended_at
        yield turn


def _run_eval_steps(turn: Turn, execution: Json) -> Iterator[Step]:
    def step(place: object, call: Json, type_: str, name: str | None, *payloads: Any) -> Step:
        times = (call.get("startExecutionTime"), call.get("endExecutionTime"))
        start, end = (from_epoch_ms(time) if time else turn.started_at for time in times)
        return Step(f"{turn.id}:step-{place}", type_, name, start, end, *payloads)

    # A turn that a guardrail stopped has no call at all, and only this step shows that it ran.
    if execution:
        yield step("topic", {}, "TOPIC_STEP", turn.topic)
    for place, call in enumerate(_flat(execution.get("llmEvents"))):
        texts = map(call.get, ("prompt_name", "prompt_content", "prompt_response"))
        yield step(f"llm-{place:03}", call, "LLM_STEP", *texts)
    for place, call in enumerate(_flat(execution.get("invokedActions"))):
        yield step(f"action-{place:03}", call, *action_step(call["function"]))
    if errors := execution.get("errors"):
        yield step("errors", {}, "EVENT_STEP", None, None, None, errors)


def _flat(groups: list[Any] | None) -> list[Json]:
    return [
        call for group in groups or () for call in (group if isinstance(group, list) else [group])
    ]


def from_testing_center(tests: list[Json], run: Json) -> list[TestCase]:
    """Convert Testing Center's finished cases."""
    cases = []
    for number, test in enumerate(tests, start=1):
        results = test["testResults"] or []
        if any(part.get("status", "COMPLETED") not in FINISHED for part in (test, *results)):
            continue
        generated, suite = test.get("generatedData") or {}, run.get("subjectName")
        name = f"{suite or 'case'} #{test.get('testNumber', number)}"
        started_at = from_iso(test.get("startTime") or run["startTime"])
        id = generated.get("sessionId") or _stable_id([name, run.get("startTime"), started_at])
        has_run = test.get("status", "COMPLETED") == "COMPLETED"
        # A check that was given nothing to expect is skipped, yet its result says FAILURE.
        checks = [
            (check["name"], check.get("result") == "PASS")
            for check in results
            if (check.get("result") or check.get("status", "COMPLETED") != "COMPLETED")
            and not str(check.get("errorMessage")).startswith("Skip metric")
        ]
        question = (test.get("inputs") or {}).get("utterance")
        answer = generated.get("generatedResponse") or generated.get("outcome")
        question, answer = question and unescaped(question), answer and unescaped(answer)
        turn = _untimed_turn(
            id, started_at, generated.get("topic"), question, answer, has_run=has_run
        )
        conversation = Conversation(id, suite, TESTING_CENTER, [turn])
        cases.append(TestCase(conversation, name, checks if has_run else [(COULD_NOT_RUN, False)]))
    return cases


def from_studio(tests: list[Json], run: Json, saved_at: datetime) -> list[TestCase]:
    """Convert Agentforce Studio's results, which name no agent, session or time."""
    cases = []
    for test in tests:
        id = _stable_id([run.get("runId") or tests, test["testNumber"]])
        said = json.loads(test.get("subjectResponse") or "{}")
        verdicts = (
            (scorer["scorerName"], json.loads(scorer.get("scorerResponse") or "{}").get("status"))
            for scorer in test["testScorerResults"]
        )
        checks = [(name, status == "PASS") for name, status in verdicts if status]
        turn = _untimed_turn(id, saved_at, None, said.get("userInput"), said.get("content"))
        conversation = Conversation(id, None, TESTING_CENTER, [turn])
        cases.append(TestCase(conversation, f"case #{test['testNumber']}", checks))
    return cases


def _untimed_turn(
    session_id: str,
    at: datetime,
    topic: str | None,
    question: str | None,
    answer: str | None,
    *,
    has_run: bool = True,
) -> Turn:
    """Make a turn with no duration, since a case's times include its wait in the queue.

    A case that could not run gets no step, which leaves its conversation incomplete.
    """
    turn = Turn(f"{session_id}:turn-0", topic, at, at)
    _add_messages(turn, question, answer)
    if has_run:
        turn.steps.append(Step(f"{turn.id}:steps", UNRECORDED, None, at, None))
    return turn


def _add_messages(turn: Turn, question: str | None, answer: str | None) -> None:
    turn.messages.append(Message(f"{turn.id}:message-0", "Input", turn.started_at, question))
    if answer is not None:
        turn.messages.append(Message(f"{turn.id}:message-1", "Output", turn.ended_at, answer))


def _created_at(session_id: str) -> datetime | None:
    """Return the time in a session id, if it is a version 7 UUID."""
    try:
        uuid = UUID(session_id)
    except ValueError:
        return None
    return from_epoch_ms(uuid.time) if uuid.version == 7 else None


def _stable_id(identity: object) -> str:
    """Make a stable id for a case with no session."""
    digest = sha256(json.dumps(identity, sort_keys=True, default=str).encode())
    return f"test-{digest.hexdigest()[:24]}"
