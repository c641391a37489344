"""Step names and payloads in each of Salesforce's dialects."""

import json
from typing import Any

from afaudit.simulator.scenario import Dialect

PLANNER_ID = "16jSim000000AbC"
NO_ERROR = (None, "", "NOT_SET", "None", '{"message":"None","source":"mgr.step.error"}')

type Payloads = tuple[str, str, str]


def error_text(message: str) -> str:
    return json.dumps({"message": message, "source": "llm"})


def llm(
    dialect: Dialect, topic: str, prompt: str, question: str, reply: str, tool: str | None = None
) -> Payloads:
    """The step's name, input and output. Agent Script's output names the tool that it invokes."""
    messages = [{"role": "system", "content": prompt}, {"role": "user", "content": question}]
    if dialect.startswith("script"):
        request = {"gen_ai.request.model": "llmgateway__GPT41", "gen_ai.input.messages": messages}
        calls = {"tool_invocations": [{"function": {"name": tool}}]} if tool else {}
        response = {"gen_ai.output.messages": [{"role": "assistant", "content": reply, **calls}]}
        return topic.lower(), json.dumps(request), json.dumps(response)
    write = repr if dialect == "python" else json.dumps
    texts = write({"messages": messages}), write({"llmResponse": reply})
    return "AiCopilot__ReactTopicPrompt", *texts


def action(
    dialect: Dialect,
    topic: str,
    name: str,
    arguments: dict[str, Any],
    result: dict[str, Any],
    error: str | None = None,
) -> Payloads:
    """Build an action step. A failure shows only in its output."""
    status = "error" if error else "success"
    if dialect == "script_without_values":
        keys = {"mgr.tool.argument_keys": list(arguments)}
        return name, json.dumps(keys), json.dumps({"mgr.tool.status": status})
    response = {"errors": [{"message": error}]} if error else result
    if dialect == "script":
        response = response | {"__action_execution_status__": status}
        output = json.dumps({"actionName": name, "actionResponse": response})
    else:
        name = f"{topic}_{PLANNER_ID}.{name}_179Sim000000XyZ"
        entry = f"ACTION_{status.upper()}_RESPONSE"
        body = {"historyEntryType": entry, "actionName": name, "actionResponse": response}
        output = json.dumps(body, separators=(", ", " : "))
    return name, json.dumps({"actionName": name, "actionInput": arguments}), output


def guardrail(dialect: Dialect, *, is_resolved: bool) -> Payloads:
    if dialect.startswith("script"):
        result = (
            "InstructionAdherence: value=HIGH, explanation=On topic.; TaskResolution: "
            f"value={'FULLY_RESOLVED' if is_resolved else 'UNRESOLVED'}, explanation=As asked."
        )
        output = json.dumps({"mgr.sensitive.step.result": result})
    else:
        output = repr({"name": "InstructionAdherence", "value": "HIGH", "explanation": "On topic."})
    return "InstructionAdherence", "NOT_SET", output


def groundedness(dialect: Dialect, category: str) -> Payloads:
    if dialect.startswith("script"):
        result = {"mgr.sensitive.step.result": f"category={category}, reason=Checked."}
        return "Atlas__GroundednessValidationPrompt", "NOT_SET", json.dumps(result)
    verdict = json.dumps({"reason": "Checked.", "result": category})
    return "AiCopilot__ReactValidationPrompt", "NOT_SET", json.dumps({"llmResponse": verdict})
