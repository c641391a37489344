"""Each outcome, on conversations small enough to judge by hand."""

import pytest

import afaudit
from tests.traces import DAY, HOUR, LLM_503, Traces, action, step, tool_call

BROKEN = step(error=LLM_503)
NOW = 3 * DAY
PLATFORM_FAILURE = "Error behavior threshold exceeded: system_error (value: -1)"
PREVIEW = {
    "channel": "SCRT2 - EmbeddedMessaging",
    "VariableText": '{"__supports_result_display__":true}',
}


def delegated(traces, happen, *steps):
    """A session whose one turn starts another agent's session, to which something happens."""
    parent = traces.session().turn(*steps)
    happen(
        traces.session(parent.clock - 1, agent="Other", is_empty=True, PreviousSessionId=parent.id)
    )
    return parent


# name: (what happens, its outcome)
CASES = {
    "answered": (lambda t: t.session().turn().end("CLOSED_USER_REQUEST"), "completed"),
    "walks away": (lambda t: t.session().turn(), "completed"),
    "greeting only": (lambda t: t.session().end("EXPIRED"), "unengaged"),
    "builder": (lambda t: t.session(channel="Builder: Voice Preview").turn(BROKEN), "test"),
    "testing center": (lambda t: t.session(channel="Unknown (Internal)").turn(), "test"),
    "draft version": (lambda t: t.session(version="v0").turn(), "test"),
    "preview topic": (lambda t: t.session().turn(topic="Orders_PlannerPreview-1a-2b"), "test"),
    "error text": (lambda t: t.session().turn(BROKEN).turn(), "error"),
    "error payload": (lambda t: t.session().turn(action(fails="Boom")), "error"),
    "error outranks timeout": (lambda t: t.session().turn(wait=90).turn(BROKEN), "error"),
    "retried": (lambda t: t.session().turn(BROKEN, step()), "completed"),
    "other step succeeds": (lambda t: t.session().turn(BROKEN, step(name="other")), "error"),
    "success comes first": (lambda t: t.session().turn(step(), BROKEN), "error"),
    "retried, same input": (
        lambda t: t.session().turn(
            action(fails="Boom", a=1, b=2), action(b=2, a=1, __tool_idx__=3)
        ),
        "completed",
    ),
    "retried, other input": (
        lambda t: t.session().turn(action(fails="Boom", a=1), action(a=2)),
        "error",
    ),
    "retried, input differs by a comma": (
        lambda t: t.session().turn(action(fails="Boom", a="1,2"), action(a="12")),
        "error",
    ),
    "older planner's escalation action": (
        lambda t: t.session().turn(
            action("Help_16jKb000000XyZa.escalate_to_human_179Kb000000AbCd")
        ),
        "failed_handoff",
    ),
    "reply at 60 s": (lambda t: t.session().turn(wait=60), "completed"),
    "reply after 60 s": (lambda t: t.session().turn(wait=60.001), "timeout"),
    "no reply": (lambda t: t.session().turn(wait=None), "timeout"),
    "slow check after reply": (
        lambda t: t.session().turn(step(), step("TRUST_GUARDRAILS_STEP", seconds=90)),
        "completed",
    ),
    "accepted": (lambda t: t.session().turn().escalate().work("Closed").end(), "handoff"),
    "accepted with no end step": (lambda t: t.session().escalate().work("Closed"), "handoff"),
    "declined, then accepted": (
        lambda t: t.session().escalate().end().work("Declined").work("Closed"),
        "handoff",
    ),
    "no record": (lambda t: t.session().work("Closed", bot=True).escalate().end(), "handoff"),
    "bot's work is no handoff": (
        lambda t: t.session().work("Closed", bot=True).turn(),
        "completed",
    ),
    "declined": (lambda t: t.session().escalate().end().work("Declined"), "failed_handoff"),
    "ended with the bot": (
        lambda t: t.session().work("Closed", bot=True).escalate().end().messaging("Ended"),
        "failed_handoff",
    ),
    "never transferred": (lambda t: t.session().escalate().end("EXPIRED"), "failed_handoff"),
    "router tool": (
        lambda t: t.session().turn(
            step(output='{"gen_ai.output.tool_names": ["escalate_to_human"]}')
        ),
        "failed_handoff",
    ),
    "tool only mentioned": (
        lambda t: t.session().turn(step(output='{"llmResponse": "I can escalate_to_human."}')),
        "completed",
    ),
    "forced": (lambda t: t.session().turn(BROKEN).escalate().end(), "forced_handoff"),
    "forced by timeout": (lambda t: t.session().turn(wait=70).escalate().end(), "forced_handoff"),
    "forced and declined": (
        lambda t: t.session().turn(BROKEN).escalate().end().work("Declined"),
        "failed_handoff",
    ),
    "still waiting": (lambda t: t.session().escalate().end().messaging("Waiting"), "pending"),
    "recent, unanswered": (lambda t: t.session(NOW - HOUR).turn(wait=None), "pending"),
    "recent, escalating": (lambda t: t.session(NOW - HOUR).escalate(), "pending"),
    "recent, but failed": (lambda t: t.session(NOW - HOUR).turn(BROKEN), "error"),
    "unanswered for 3 h": (lambda t: t.session(NOW - 3 * HOUR).turn(wait=None), "timeout"),
    "served by fallback": (lambda t: t.session().turn(BROKEN).fallback(), "completed"),
    "fallback failed": (lambda t: t.session().turn(BROKEN).fallback(succeeded="false"), "error"),
    "primary is no fallback": (lambda t: t.session().turn(BROKEN).fallback("Primary"), "error"),
    "fallback for a later turn": (lambda t: t.session().turn(BROKEN).turn().fallback(), "error"),
    "human fallback": (
        lambda t: t.session().turn(BROKEN).fallback("Human").end().work("Closed"),
        "handoff",
    ),
    "no interactions": (lambda t: t.session(is_empty=True), "unengaged"),
    "no interactions, but offered to a person": (
        lambda t: t.session(is_empty=True).work("Declined"),
        "incomplete",
    ),
    "preview on a live channel": (
        lambda t: t.session(work_item="NOT_SET", **PREVIEW).turn(),
        "test",
    ),
    "preview variables in a live session": (lambda t: t.session(**PREVIEW).turn(), "completed"),
    "API traffic": (lambda t: t.session(work_item="NOT_SET", channel="API").turn(), "completed"),
    "Salesforce's own agent": (lambda t: t.session(agent_type="Setup").turn(BROKEN), "test"),
    "platform failure": (lambda t: t.session().turn(reply=PLATFORM_FAILURE), "error"),
    "user quotes a platform failure": (
        lambda t: t.session().turn(text=PLATFORM_FAILURE),
        "completed",
    ),
    "renamed escalation tool": (
        lambda t: t.session().turn(tool_call("escalate_now")),
        "failed_handoff",
    ),
    "any tool in the escalation topic": (
        lambda t: t.session().turn(tool_call("pasar"), topic="escalation"),
        "failed_handoff",
    ),
    "escalation topic that only talks": (
        lambda t: t.session().turn(topic="escalation"),
        "completed",
    ),
    "escalation topic that closes": (
        lambda t: t.session().turn(tool_call("close_conversation"), topic="escalation"),
        "completed",
    ),
    "transition called escalate": (
        lambda t: t.session().turn(tool_call("escalate"), step()),
        "completed",
    ),
    "action called handoff": (
        lambda t: t.session().turn(tool_call("handoff"), action("Log")),
        "completed",
    ),
    "action awaiting confirmation": (
        lambda t: t.session().turn(tool_call("escalate_case")),
        "completed",
    ),
    "tool that only mentions people": (
        lambda t: t.session().turn(tool_call("verify_human")).turn(),
        "completed",
    ),
    "escalation that sounds like a transition": (
        lambda t: t.session().turn(tool_call("go_to_live_agent")),
        "failed_handoff",
    ),
    "delegated error": (lambda t: delegated(t, lambda sub: sub.turn(BROKEN, after=0)), "error"),
    "delegated error on a slow clock": (
        lambda t: delegated(t, lambda sub: sub.turn(BROKEN, after=-1.2)),
        "error",
    ),
    "delegated platform failure": (
        lambda t: delegated(t, lambda sub: sub.turn(reply=PLATFORM_FAILURE, after=0)),
        "error",
    ),
    "delegated success is no retry": (
        lambda t: delegated(t, lambda sub: sub.turn(after=0), BROKEN),
        "error",
    ),
    "delegated session with no rows": (lambda t: delegated(t, lambda sub: sub), "incomplete"),
    "delegated turn with no steps": (
        lambda t: delegated(t, lambda sub: sub.turn(after=0, id="NOT_SET")),
        "incomplete",
    ),
    "delegated escalation": (
        lambda t: delegated(t, lambda sub: sub.turn(topic="__human__", after=0)),
        "failed_handoff",
    ),
    "delegated transfer": (
        lambda t: delegated(t, lambda sub: sub.turn(topic="__human__", after=0).end()),
        "handoff",
    ),
    "user talks on to the other agent": (
        lambda t: delegated(t, lambda sub: sub.turn(wait=90)),
        "timeout",
    ),
    "escalation with no message": (
        lambda t: t.session().turn(topic="__human__", wait=None).end(),
        "handoff",
    ),
    "turn with no id has no steps": (lambda t: t.session().turn(id="NOT_SET"), "incomplete"),
}


def outcomes(store):
    return dict(store.sql("select session_id, outcome from conversations").rows())


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    folder, traces = tmp_path_factory.mktemp("outcomes"), Traces().settle()
    ids = {name: happen(traces).id for name, (happen, _) in CASES.items()}
    store = afaudit.open(folder / "store.duckdb")
    store.import_files(traces.export(folder / "export"))
    found = outcomes(store)
    return {name: found[id] for name, id in ids.items()}


@pytest.mark.parametrize("name", CASES)
def test_outcome(judged, name):
    assert judged[name] == CASES[name][1]


@pytest.mark.parametrize("table", ["sessions", "interactions", "messages", "steps"])
def test_a_conversation_without_its_rows_is_incomplete(traces, load, table):
    traces.session().turn()
    kept = len(traces.tables[table])
    session = traces.session().turn(BROKEN)
    del traces.tables[table][kept:]
    assert outcomes(load(traces))[session.id] == "incomplete"


def test_without_messages_the_wait_ends_with_the_last_step_that_is_no_check(traces, load):
    slow_check = traces.session().turn(
        step(), step(name="Atlas__GroundednessValidationPrompt", seconds=90), wait=None
    )
    slow = traces.session().turn(step(seconds=61))
    greeted = traces.session()
    store = load(traces.settle(), without=["messages"])
    found = outcomes(store)
    assert [found[one.id] for one in (slow_check, slow, greeted)] == [
        "completed",
        "timeout",
        "unengaged",
    ]
    assert "unanswered turns could not be seen" in " ".join(store.audit("reliability").notes)


def test_without_messages_a_turn_that_lost_its_steps_is_no_greeting(traces, load):
    traces.session().turn()
    session = traces.session().turn(BROKEN)
    traces.tables["steps"].pop()
    assert outcomes(load(traces, without=["messages"]))[session.id] == "incomplete"


def test_escalation_actions_come_from_the_settings(traces, load):
    opened = traces.session().turn(action("Create_Case"))
    forced = traces.session().turn(BROKEN).turn(action("Create_Case"))
    failed = traces.session().turn(action("Create_Case", fails="Boom"))
    other = traces.session(agent="Other").turn(action("Create_Case"))
    found = outcomes(load(traces.settle(), '[agents.Agent]\nescalation_actions = ["Create_Case"]'))
    assert [found[one.id] for one in (opened, forced, failed, other)] == [
        "handoff",
        "forced_handoff",
        "failed_handoff",
        "completed",
    ]


def test_timeouts_are_set_per_agent_and_topic(traces, load):
    sessions = [
        traces.session(agent="Other").turn(wait=20),
        traces.session().turn(wait=20),
        traces.session().turn(wait=20, topic="Returns_16jKb000000XyZa"),
    ]
    config = """
        [agents.Agent]
        reply_timeout_seconds = 10
        [agents.Agent.topics.Returns]
        reply_timeout_seconds = 30
    """
    found = outcomes(load(traces, config))
    assert [found[one.id] for one in sessions] == ["completed", "timeout", "completed"]


def test_sessions_that_share_a_work_item_keep_their_own_handoffs(traces, load):
    first = traces.session().turn().end("CLOSED_ACTION")
    second = traces.session(HOUR, work_item=first.work_item).escalate().end().work("Closed")
    found = outcomes(load(traces.settle()))
    assert (found[first.id], found[second.id]) == ("completed", "handoff")


def test_turns_with_no_id_are_not_merged(traces, load):
    traces.session().turn(id="NOT_SET", wait=1).turn(id="NOT_SET", wait=5)
    traces.session().turn(id="NOT_SET", wait=9)
    waits = load(traces).sql("select wait_seconds from turns order by all")
    assert waits["wait_seconds"].to_list() == [1, 5, 9]


def test_a_tool_is_known_to_escalate_by_the_transfers_that_follow_it(traces, load):
    for _ in range(3):
        traces.session().turn(tool_call("weiterleiten")).end()
    stranded = traces.session().turn(tool_call("weiterleiten"))
    unconfirmed = traces.session().turn(tool_call("buchen"))
    found = outcomes(load(traces.settle()))
    assert (found[stranded.id], found[unconfirmed.id]) == ("failed_handoff", "completed")


def test_the_settings_can_name_an_escalation_tool(traces, load):
    session = traces.session().turn(tool_call("weiterleiten"))
    store = load(traces.settle(), '[reliability]\nescalation_actions = ["weiterleiten"]')
    assert outcomes(store)[session.id] == "failed_handoff"
    assert "which no turn has" not in " ".join(store.audit("reliability").notes)


def test_an_escalation_under_test_fails_only_after_a_failure(traces, load):
    test = {"channel": "Unknown (Internal)", "work_item": "NOT_SET"}
    expected = {
        traces.session(**test).escalate().id: "handoff",
        traces.session(**test).turn(tool_call("pasar")).id: "handoff",
        traces.session(**test).turn(reply="User requested escalation to human.").id: "handoff",
        traces.session(**test).turn(tool_call("end_session")).id: "completed",
        traces.session(**test).turn(BROKEN).escalate().id: "forced_handoff",
        traces.session(**test).turn(BROKEN, topic="__human__").id: "forced_handoff",
        traces.session(**test).turn(tool_call("find"), reply=PLATFORM_FAILURE).id: "error",
    }
    found = load(traces).conversations(include_test=True)
    assert dict(found["session_id", "outcome"].rows()) == expected
