"""Steps' results against the JSON Schemas that the settings name, and what retries cost."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy from jsonschema import SchemaError
lazy from jsonschema.validators import validator_for
lazy from referencing import Registry
lazy from referencing.exceptions import Unresolvable

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.core.causes import DURING
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.result import examples, worst_few
from afaudit.audits.trust import measures
from afaudit.audits.trust.settings import Trust
from afaudit.database import query
from afaudit.errors import BadSetting
from afaudit.grounding.payloads import parse
from afaudit.words import count, duration

PROBLEMS = {"required": "missing", "type": "type"}
UNSEEN = object()


def examine(inquiry: Inquiry[Trust]) -> Outputs:
    settings = inquiry.settings
    judges = {name: _judge(path) for name, path in settings.schemas.items()}
    outputs = inquiry.database.stream(
        query("audits/trust/schema_outputs"), **inquiry.bound(names=list(judges))
    )
    problems = {key: found for key, name, text in outputs if (found := judges[name](text))}
    rows = inquiry.table(
        "validation", names=[*judges], keys=[*problems], problems=[*problems.values()]
    )
    # With no schema, the responses that the runtime itself could not parse can still show a breach.
    checked = [row for row in rows if row["has_schema"] or not judges]
    responses, invalid = (sum(row[name] for row in checked) for name in ("responses", "invalid"))
    unchecked = sorted(set(judges) - {row["step"] for row in checked if row["responses"]})
    valid = measures.VALID_RESPONSES.rate(responses - invalid, responses, settings.validity_target)
    unseen = sum(row["unseen"] for row in checked)
    valid = valid.doubted(
        f"{unseen:,} were not recorded", unseen > MOST_UNSEEN * (responses + unseen)
    )
    valid = valid.doubted(f"no result of {', '.join(unchecked)} was seen", unchecked)
    for figure in (
        valid,
        measures.RETRY_LOOPS.faults(inquiry.total("validation", "loops"), responses),
    ):
        is_judged = judges or not rows or figure.is_missed
        yield (
            figure
            if is_judged
            else replace(figure, is_judged=False, note="with no schema, only parsing is checked")
        )
    for row in worst_few(rows, "invalid"):
        own = measures.VALID_RESPONSES.rate(
            row["responses"] - row["invalid"], row["responses"], settings.validity_target
        )
        yield Finding(
            "high" if own.is_missed and not own.note and row["has_schema"] else "medium",
            f"{row['step']} gave {count(row['invalid'], 'invalid response')}",
            f"Of {row['responses']:,}: {row['malformed']:,} malformed, {row['missing_fields']:,} "
            f"with a field missing and {row['wrong_types']:,} with a wrong type. They cost "
            f"{row['retries']:,} retries and {duration(row['retry_seconds'])}.",
            "Ask for structured output, with the schema and one example in the prompt.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"invalid {row['agent']} {row['step']}",
                about(measures.VALID_RESPONSES),
                action=row["step"],
                events=row["invalid"],
                last_at=row["last_at"],
                is_tentative=not own.is_missed or bool(own.note) or not row["has_schema"],
                symptom_of=(
                    f"{DURING}Malformed response",
                    f"retries {row['step']}",
                    *(() if own.is_missed else (f"failures {row['agent']} Malformed response",)),
                ),
            ),
        )
    for row in worst_few(rows, "loops"):
        yield Finding(
            "high",
            f"{row['step']} was retried over {settings.most_retries} times in "
            f"{count(row['loops'], 'turn')}",
            "Each retry spends tokens and keeps the user waiting.",
            f"Stop after {settings.most_retries} retries at most, and fall back.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"retry loop {row['step']}",
                about(measures.RETRY_LOOPS),
                action=row["step"],
                events=row["loops"],
                last_at=row["last_at"],
                explains=(f"retries {row['step']}",),
            ),
        )


def _judge(path: Path) -> Callable[[str | None], str | None]:
    """A function from a step's output to what is wrong with it."""
    try:
        schema = json.loads(path.read_bytes())
        validator_for(schema).check_schema(schema)
    except (OSError, ValueError, TypeError, SchemaError) as error:
        cause = str(error).partition("\n")[0]
        raise BadSetting(f"{path} is not a JSON Schema: {cause}. Check [trust.schemas].") from None
    # An empty registry, so that a $ref never makes a request.
    validator = validator_for(schema)(schema, registry=Registry())

    def judge(output: str | None) -> str | None:
        try:
            if (result := _result(output)) is UNSEEN:
                return "unseen"
            found = {
                PROBLEMS.get(str(error.validator), "other")
                for error in validator.iter_errors(result)
            }
        except ValueError, RecursionError:
            return "malformed"
        except Unresolvable as error:
            raise BadSetting(f"{path} refers to {error.ref}. Put it in the same file.") from None
        return next((kind for kind in ("missing", "type", "other") if kind in found), None)

    return judge


def _result(output: str | None) -> Any:
    """What the action or the model returned, out of the runtime's wrapping."""
    payload = parse(output or "")
    if not isinstance(payload, dict):
        return json.loads(output) if output else UNSEEN
    if "mgr.tool.status" in payload:
        return UNSEEN
    payload = payload.get("actionResponse", payload)
    if isinstance(payload, str):
        return json.loads(payload)
    if not isinstance(payload, dict):
        return payload
    if (messages := payload.get("gen_ai.output.messages")) is not None:
        messages = json.loads(messages) if isinstance(messages, str) else messages
        last = messages[-1] if isinstance(messages, list) and messages else messages
        payload = {"llmResponse": last.get("content") if isinstance(last, dict) else last}
    for wrapper in ("llmResponse", "promptResponse"):
        if wrapper in payload:
            # A call that only picks a tool says nothing.
            text = payload[wrapper] or UNSEEN
            return json.loads(text) if isinstance(text, str) else text
    return {key: value for key, value in payload.items() if not str(key).startswith("__")}
