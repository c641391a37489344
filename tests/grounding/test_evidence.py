"""What counts as evidence for a response, read from a real store."""

import json

import pytest

from afaudit.grounding.evidence import responses
from afaudit.review.scoring import read_events
from afaudit.store.access import reading
from tests.traces import action, stamp, step

HISTORY = [
    {"role": "system", "content": "Refunds take 5 days."},
    {"role": "assistant", "content": "Your refund is $999."},
    {"role": "user", "content": "And now?"},
]
VALUELESS = step("ACTION_STEP", "find", output='{"mgr.tool.status": "success"}')


@pytest.fixture
def replies(load):
    """The session's responses after the greeting."""

    def replies(traces):
        store = load(traces)
        keys = store.sql("select session_key::varchar from conversation_facts").to_series()
        with reading(store.path, store.settings) as database:
            (events,) = read_events(database, keys)
        greeting, *others = responses(events)
        assert greeting.is_greeting
        return others

    return replies


def texts(response, origin):
    return [source.text for source in response.case.sources if source.origin == origin]


def test_actions_and_words_of_this_and_earlier_turns_but_not_later_ones(traces, replies):
    session = traces.session().turn(action("first"), text="One")
    session.turn(action("second", fails="Boom"), text="Two").turn(action("third"), text="Three")
    second = replies(traces)[1]
    named = [
        (source.name, source.is_failed)
        for source in second.case.sources
        if source.origin == "action"
    ]
    assert named == [("first", False), ("second", True)]
    assert (texts(second, "user"), second.case.question) == (["One", "Two"], "Two")


@pytest.mark.parametrize(
    "prompt",
    [
        json.dumps({"messages": HISTORY}),
        repr({"messages": HISTORY}),
        json.dumps({"gen_ai.input.messages": HISTORY}),
        json.dumps({"gen_ai.input.messages": json.dumps(HISTORY)}),
        "Refunds take 5 days.\nAssistant: Your refund\nis $999.\nUser: And now?",
        json.dumps({"history": 'Refunds take 5 days. Earlier: Your "refund" is $999.'}),
    ],
)
def test_the_agents_own_words_are_taken_out_of_the_prompt(traces, replies, prompt):
    traces.session().turn(reply='Your "refund" is $999.').turn(step(input=prompt))
    (kept,) = texts(replies(traces)[1], "prompt")
    assert ("5 days" in kept, "999" in kept) == (True, False)


def test_a_check_that_quotes_the_response_is_no_prompt_and_its_last_verdict_counts(traces, replies):
    def check(category):
        output = json.dumps({"mgr.sensitive.step.result": f"category={category}, reason=GROUNDED"})
        return step(name="Atlas__GroundednessValidationPrompt", input="It is $5", output=output)

    traces.session().turn(step(input="Be kind."), check("GROUNDED"), check("UNGROUNDED"))
    (response,) = replies(traces)
    assert (texts(response, "prompt"), response.salesforce_verdict) == (["Be kind."], "UNGROUNDED")


def test_the_trust_layer_and_retrievers_fill_in_what_the_trace_lacks(traces, replies):
    session = traces.session().turn(step() | {"GenAiGatewayRequestId": "request-1"})
    traces.tables["interactions"][-1]["ssot__TelemetryTraceId__c"] = "trace-1"
    at = stamp(10)
    traces.tables["gateway"] = [
        {
            "gatewayRequestId__c": "request-1",
            "sessionId__c": f'"{session.id}"',
            "prompt__c": "Be kind.",
            "timestamp__c": stamp(3000),
        }
    ]
    traces.tables["asked"] = [
        {
            "id__c": "r",
            "retrieverApiName__c": "Help",
            "traceId__c": "trace-1",
            "requestTimestamp__c": at,
        }
    ]
    traces.tables["found"] = [
        {
            "id__c": "c",
            "aIRetrieverRequestId__c": "r",
            "resultText__c": "30 days",
            "sourceRecordId__c": "article",
        }
    ]
    (response,) = replies(traces)
    assert (texts(response, "prompt"), texts(response, "retrieval")) == (["Be kind."], ["30 days"])


@pytest.mark.parametrize(
    ("steps", "is_verifiable"),
    [
        ([step()], False),
        ([step(input='{"gen_ai.request.id": "1"}')], False),
        ([step(input="Be kind.")], True),
        ([action()], True),
        ([VALUELESS, step(input="Be kind.")], False),
        (
            [VALUELESS, step(input=json.dumps({"messages": [{"role": "tool", "content": "7"}]}))],
            True,
        ),
    ],
)
def test_a_response_whose_sources_were_not_recorded_is_unverifiable(
    traces, replies, steps, is_verifiable
):
    traces.session().turn(*steps)
    assert replies(traces)[0].is_verifiable == is_verifiable
