"""Results of run-eval and Testing Center, in the shapes that real runs have."""

import json
from pathlib import Path

import pytest

import afaudit
from tests.traces import START, stamp

MS = int(START.timestamp() * 1000)
ESCALATED = "User requested escalation to human."


def evaluated(id, *, topic="Orders", reply="It has shipped.", type="Inform", is_pass=True, **more):
    call = {"name": "find_order", "input": {}, "output": {"__action_execution_status__": "success"}}
    execution = {
        "userUtterance": "Where is it?",
        "agentResponse": reply,
        "topic": topic,
        "latency": 2500,
        "errors": [],
        "message": {"messageType": f"{type}ResponseMessage", "timestamp": MS + 22_500},
        "llmEvents": [[{"prompt_name": "Orders", "startExecutionTime": MS + 21_000}]],
        "invokedActions": [[{"function": call, "startExecutionTime": MS + 20_100}]],
    }
    state = {
        "sessionContext": {"agent_name": "Agent", "tags": {"agent_version_api_name": "v2"}},
        "conversationHistory": [
            {"interactionMessageType": "user", "contentText": "Hello", "timestamp": MS // 1000}
        ],
        "lastExecution": execution | more,
    }
    outputs = [
        {"type": "agent.create_session", "session_id": id},
        {"type": "agent.send_message", "response": reply, "duration_ms": 2600},
        {"type": "agent.get_state", "response": {"planner_response": state}},
    ]
    checks = [
        {"id": "check_topic", "is_pass": is_pass},
        {"id": "tone", "score": 1, "is_pass": None},
    ]
    status = "failed" if is_pass is False else "passed"
    return {"id": f"case {id}", "status": status, "evaluations": checks, "outputs": outputs}


def load(document, above=""):
    Path("run.json").write_text(above + json.dumps(document, indent=2))
    store = afaudit.open()
    return store, store.import_files("run.json")


def judged(store):
    outcomes = dict(store.conversations(include_test=True)["session_id", "outcome"].rows())
    results = store.sql("select session_id, test, result, failed_checks from test_results")
    return {test: (outcomes[id], *rest) for id, test, *rest in results.rows()}


def test_run_eval_gives_each_test_an_outcome_and_its_own_result(run):
    broken = {"function": {"name": "find", "output": {"__action_execution_status__": "error"}}}
    tests = [
        evaluated("fine"),
        evaluated("misrouted", is_pass=False),
        evaluated("unchecked", is_pass=None),
        evaluated("human", topic="__human__", reply=ESCALATED, type="Failure"),
        evaluated("platform", reply="Algo salió mal.", type="Failure"),
        evaluated("action", invokedActions=[[broken]]),
        evaluated("errors", errors=[{"message": "HTTP 503"}]),
        evaluated("guardrail", topic="Prompt_Injection", llmEvents=[], invokedActions=[]),
        evaluated("crashed") | {"status": "failed"},
    ]
    document = {"status": 0, "result": {"tests": tests, "summary": {}}}
    store, _ = load(document, above=" »   Warning: this command is in beta.\n")
    assert judged(store) == {
        "case fine": ("completed", "pass", None),
        "case misrouted": ("completed", "fail", "check_topic"),
        "case unchecked": ("completed", "unchecked", None),
        "case human": ("handoff", "pass", None),
        "case platform": ("error", "pass", None),
        "case action": ("error", "pass", None),
        "case errors": ("error", "pass", None),
        "case guardrail": ("completed", "pass", None),
        "case crashed": ("completed", "fail", "could not run"),
    }
    assert store.sql("select distinct agent, wait_seconds, is_test from turns").rows() == [
        ("Agent", 2.5, True)
    ]
    passed = store.audit("reliability", include_test=True).indicator("tests_passed")
    assert (passed.numerator, passed.denominator, passed.verdict) == (6, 8, None)
    assert "Test case misrouted: fail (check_topic)." in run("show", "misrouted").out
    assert run("check", "reliability").code == 3
    assert {table.rows_added for table in store.import_files("run.json").tables} == {0}


def test_turns_with_no_detail_are_judged_by_their_replies():
    two_turns, stateless = evaluated("two"), evaluated("0199a3c0-0000-7000-8000-000000000000")
    two_turns["outputs"].insert(
        1, {"type": "agent.send_message", "response": "Hi", "duration_ms": 70_000}
    )
    stateless["outputs"][1:] = [
        {"type": "agent.send_message", "response": ESCALATED, "duration_ms": 9}
    ]
    for test in (two_turns, stateless):
        test["evaluation_results"] = test.pop("evaluations")
    store, _ = load({"results": [two_turns, stateless]})
    found = store.conversations(include_test=True, since="2025-01-01")
    assert found["agent", "outcome"].rows() == [("Agent", "handoff"), ("Agent", "timeout")]
    assert [at.year for at in found["started_at"]] == [2025, 2026]


def center_case(number, topic="Orders", result="PASS", **more):
    skipped = {
        "result": "FAILURE",
        "errorMessage": "Skip metric result due to missing expected input",
    }
    return {
        "testNumber": number,
        "status": "COMPLETED",
        "startTime": stamp(0),
        "endTime": stamp(200),
        "inputs": {"utterance": "Where&#39;s it?"},
        "generatedData": {"topic": topic, "outcome": "Shipped.", "sessionId": f"s-{number}"},
        "testResults": [{"name": "topic", "result": result}, {"name": "output", **skipped}],
    } | more


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_testing_center(is_wrapped):
    cases = [
        center_case(1),
        center_case(2, result="FAILURE"),
        center_case(3, topic="human"),
        center_case(4, status="ERROR", errorMessage="Agent call failed", generatedData={}),
        center_case(5, status="IN_PROGRESS"),
        center_case(
            6, testResults=[{"name": "a", "result": "PASS"}, {"name": "b", "status": "NEW"}]
        ),
        center_case(
            7, testResults=[{"name": "a", "result": "PASS"}, {"name": "b", "status": "ERROR"}]
        ),
    ]
    results = {"subjectName": "Suite", "startTime": stamp(0), "testCases": cases}
    store, imported = load({"status": 0, "result": results} if is_wrapped else results)
    assert judged(store) == {
        "Suite #1": ("completed", "pass", None),
        "Suite #2": ("completed", "fail", "topic"),
        "Suite #3": ("handoff", "pass", None),
        "Suite #4": ("incomplete", "fail", "could not run"),
        "Suite #7": ("completed", "fail", "b"),
    }
    assert "unfinished: 2" in imported.warnings[0]
    assert store.sql("select count(wait_seconds) from turns").item() == 0
    assert store.show("s-1").timeline.filter(kind="user")["text"].item() == "Where's it?"


def test_results_with_no_steps_cannot_earn_a_pass():
    store, _ = load({"subjectName": "Suite", "testCases": list(map(center_case, range(40)))})
    result = store.audit("reliability", include_test=True)
    assert (result.indicator("conversation_success").value, result.verdict) == (1, "inconclusive")


def test_agentforce_studio():
    cases = [
        {
            "testNumber": number,
            "subjectResponse": json.dumps({"userInput": "Hi", "content": "Hello"}),
            "testScorerResults": [
                {"scorerName": "Tone", "scorerResponse": json.dumps({"status": status})}
            ],
        }
        for number, status in enumerate(["PASS", "FAIL"])
    ]
    store, _ = load({"status": "SUCCESS", "testCases": cases})
    assert judged(store) == {
        "case #0": ("completed", "pass", None),
        "case #1": ("completed", "fail", "Tone"),
    }


def test_data_360s_copy_of_a_test_does_not_hide_its_platform_failure(traces):
    session = traces.session(channel="Unknown (Internal)").turn(reply="Algo salió mal.")
    store, _ = load({"result": {"tests": [evaluated(session.id, type="Failure")]}})
    store.import_files(traces.export(Path("export")))
    assert store.conversations(include_test=True)["outcome"].to_list() == ["error"]


def test_a_pause_between_two_runs_is_no_silence():
    hours = [0] * 60 + [25] * 3
    cases = [center_case(number, startTime=stamp(3600 * hour)) for number, hour in enumerate(hours)]
    store, _ = load({"subjectName": "Suite", "testCases": cases})
    assert store.audit("reliability", include_test=True).tables["silences"].is_empty()
