import json

import pytest

from afaudit.errors import BadSetting
from tests.traces import step

SCHEMA = {"type": "object", "required": ["total"], "properties": {"total": {"type": "number"}}}


def request(traces, id, session=None, **columns):
    values = {
        "sessionId__c": session and f'"{session.id}"',
        "timestamp__c": 5,
        "prompt__c": "Hello",
    }
    traces.record("requests", gatewayRequestId__c=id, **values | columns)


def test_a_high_safety_score_is_safe_and_a_users_abuse_is_not_the_agents(traces, load):
    for id, side, category, value in (
        ("a", "OUTPUT", "safety_score", "0.99"),
        ("b", "OUTPUT", "safety_score", "0.2"),
        ("c", "OUTPUT", "hate", "0.01"),
        ("d", "INPUT", "profanity", "0.9"),
    ):
        row = {"id__c": id, "timestamp__c": 0}
        traces.record(
            "quality", **row, parent__c=f"g{id}", contentType__c=side, isToxicityDetected__c="False"
        )
        traces.record(
            "scores",
            **row,
            parent__c=id,
            detectorType__c="TOXICITY",
            category__c=category,
            value__c=value,
        )
    result = load(traces).audit("trust")
    toxic = result.indicator("toxic_responses")
    assert (toxic.value, toxic.denominator, result.indicator("toxic_prompts").value) == (1, 3, 1)
    assert result.tables["toxicity"]["side", "category"].rows() == [
        ("response", "low safety score"),
        ("prompt", "profanity"),
    ]


def test_personal_data_is_what_the_model_got_in_clear(traces, load):
    prompts = {
        "card number": ("4111 1111 1111 1111", r"card:\n378282246310005."),
        "social security number": ("it is 078-05-1120",),
        "email address": ("I am pat.lee@example.com",),
        "phone number": ("call (415) 555-0132", "+44 20 7946 0958"),
        None: (
            "order 4111 1111 1111 1112",
            "support@example.com or 800-555-0100",
            "2026-11-02 $12.50",
        ),
    }
    for text in (text for texts in prompts.values() for text in texts):
        request(traces, text, prompt__c=text)
    request(
        traces,
        "masked",
        prompt__c="078-05-1120",
        maskedPrompt__c="<US_SSN_0>",
        enablePiiMasking__c="TRUE",
    )
    found = load(traces).audit("trust").tables["personal_data"]["kind", "prompts"]
    assert dict(found.rows()) == {kind: len(texts) for kind, texts in prompts.items() if kind}


def test_calls_with_no_audit_record_rule_out_a_pass(traces, load):
    for number in range(40):
        session = traces.session(number * 10).turn(step(), step())
        request(traces, f"first-{number}", session)
        if number < 30:
            request(traces, f"second-{number}", session)
    result = load(traces.settle()).audit("trust")
    coverage = result.indicator("audit_coverage")
    assert (coverage.numerator, coverage.denominator, result.verdict) == (70, 80, "inconclusive")


def test_responses_are_validated_in_each_wrapping_and_retries_are_counted(traces, load, tmp_path):
    def quote(result):
        return step(
            "ACTION_STEP", "quote", output=json.dumps({"actionResponse": result}), seconds=2
        )

    good = quote({"total": 1, "__tool_idx__": 0})
    traces.session().turn(quote({}), quote({"total": "1"}), good)
    traces.session().turn(*[quote({"promptResponse": '{"total": '})] * 7)
    traces.session().turn(step("ACTION_STEP", "quote", output='{"mgr.tool.status": "success"}'))
    traces.session().turn(step(name="quote", output=repr({"llmResponse": '{"total": 2}'})))
    (tmp_path / "quote.json").write_text(json.dumps(SCHEMA))
    store = load(traces, '[trust.schemas]\nquote = "../quote.json"')
    result = store.audit("trust")
    assert result.tables["validation"].drop(
        "agent", "has_schema", "example_sessions", "last_at"
    ).to_dicts() == [
        {"step": "quote", "responses": 11, "invalid": 9, "malformed": 7, "missing_fields": 1}
        | {
            "wrong_types": 1,
            "other_faults": 0,
            "unseen": 1,
            "retries": 8,
            "retry_seconds": 16,
            "loops": 1,
        }
    ]
    assert result.verdict == "breach"
    for schema, words in (
        ({"type": "thing"}, "not a JSON Schema"),
        ({"$ref": "other.json"}, "same file"),
    ):
        (tmp_path / "quote.json").write_text(json.dumps(schema))
        with pytest.raises(BadSetting, match=words):
            store.audit("trust")
