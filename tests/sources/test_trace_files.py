"""OTel exports and preview folders give the audits of the same conversations as tables."""

import html
import json
from pathlib import Path

import pytest

import afaudit
from afaudit.errors import BadFile
from tests.sources.exports import staged
from tests.traces import DAY, Traces, action, moment, stamp, step

ASKED, SAID = 'Where\'s "it" &amp; why?', "One moment, please."
# Each conversation has one turn, which starts 10 seconds in: its start, and its action's error.
PLOTS = {"row-2": (0, None), "row-12": (100, "Apex CPU time limit"), "row-22": (3 * DAY, None)}


def verdicts(store):
    whole = json.loads(store.check("reliability", include_test=True).to_json())["audits"][
        "reliability"
    ]
    conversations = store.sql(
        "select * exclude (channel, is_test, is_success) from conversations order by all"
    )
    texts = store.sql("select content from sf_messages order by all").rows()
    return (
        whole["indicators"],
        whole["findings"],
        texts,
        conversations.drop("outcome", "reason").rows(),
    )


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    traces, folder = Traces(), tmp_path_factory.mktemp("clean")
    for at, error in PLOTS.values():
        session = traces.session(at, version=None, channel=None)
        assert session.turn(action(fails=error, n=1), step(), text=ASKED).id in PLOTS
    store = afaudit.open(folder / "store.duckdb")
    store.import_files(traces.export(folder / "export"))
    return verdicts(store)


def span(id, name, start, end, parent="root", error=None, **attributes):
    def wrapped(value):
        if isinstance(value, dict):
            return {"kvlistValue": value}
        return {"stringValue": html.escape(value)}

    return {
        "traceId": "ab" * 16,
        "spanId": id,
        "parentSpanId": parent,
        "name": name,
        "startTimeUnixNano": str(int(moment(start).timestamp()) * 10**9),
        "endTimeUnixNano": int(moment(end).timestamp()) * 10**9,
        "attributes": [{"key": k, "value": wrapped(v)} for k, v in attributes.items()],
        "status": {"code": 2, "message": error} if error else {},
    }


def otel(spans, **about):
    about = span("", "", 0, 0, **{"session.actors.0.name": "Agent"} | about)["attributes"]
    return {
        "resourceSpans": [{"resource": {"attributes": about}, "scopeSpans": [{"spans": spans}]}]
    }


def otel_spans(at, error):
    said = {"agent.messages.user.0.content": ASKED, "agent.messages.assistant.1.content": SAID}
    acted = {"step.type": "ACTION_STEP", "input.value": {"n": 1}, "output.value": {"found": True}}
    return [
        span("s2", "reply", at + 11, at + 12, "t1", **{"step.type": "LLM_STEP"}),
        span("s1", "find_order", at + 10, at + 11, "t1", error, **acted),
        span("t1", "Orders", at + 10, at + 12, **said),
        span("t0", "NOT_SET", at, at, **{"agent.messages.assistant.0.content": "Hello"}),
        span("root", "session", at, at + 12, ""),
    ]


def test_otel(clean):
    for name, plot in PLOTS.items():
        Path(f"{name}.json").write_text(json.dumps(otel(otel_spans(*plot), **{"session.id": name})))
    store = afaudit.open()
    imported = store.import_files(".")
    assert imported.skipped == imported.notes == []
    assert "came without RelatedMessagingSessionId" in imported.warnings[1]
    assert verdicts(store) == clean
    assert store.show("row-12").outcome == "error"


def test_otel_verdicts_end_reasons_and_strays():
    spans = [
        *otel_spans(0, None),
        span("", "TaskResolution", 12, 12, "t1", **{"evaluation.result": "UNRESOLVED"}),
        span("e", "CLOSED_TRANSFERRED", 20, 20),
        span("f", "Feedback", 30, 30),
    ]
    Path("a.json").write_text(json.dumps(otel(spans)))
    Path("early.json").write_text(json.dumps(otel([])))
    tables, remarks = staged(".")
    steps = {row["api_name"]: (row["type"], row["output"]) for row in tables["steps"]}
    assert steps["TaskResolution"] == ("TRUST_GUARDRAILS_STEP", "TaskResolution: value=UNRESOLVED")
    assert steps["CLOSED_TRANSFERRED"] == ("SESSION_END", None)
    assert tables["sessions"][0]["id"] == "abababab-abab-abab-abab-abababababab"
    assert remarks.notes == ["a.json: spans left out as no turn or step: 1."]
    assert "no turns yet" in remarks.skipped[0].reason


def preview(name, at, error):
    def timed(start, **item):
        start = moment(at + start).timestamp() * 1000
        return item | {"startExecutionTime": start, "endExecutionTime": start + 1000}

    def line(seconds, role, text, **more):
        known = {"timestamp": stamp(at + seconds), "agentId": "Agent", "sessionId": name}
        return json.dumps(known | {"role": role, "text": text} | more) + "\n"

    errors = [{"statusCode": "UNKNOWN_EXCEPTION", "message": error}] if error else []
    call = {"name": "find_order", "input": {"n": 1}, "output": {}, "errors": errors}
    plan = [
        {"type": "UserInputStep", "message": ASKED},
        {"type": "EnabledToolsStep"},
        timed(10, type="FunctionStep", function=call),
        timed(11, type="LLMStep", data={"prompt_name": "reply", "prompt_response": SAID}),
        {"type": "PlannerResponseStep", "message": SAID},
    ]
    trace = {"planId": f"{name}-1", "sessionId": name, "topic": "Orders", "plan": plan}
    folder = Path("project/.sfdx/agents/Agent/sessions", name)
    (folder / "traces").mkdir(parents=True)
    (folder / "traces" / f"{name}-1.json").write_text(json.dumps(trace))
    about = {"sessionId": name, "agentId": "Agent", "startTime": stamp(at), "mockMode": "Live Test"}
    (folder / "metadata.json").write_text(json.dumps(about))
    (folder / "turn-index.json").write_text(json.dumps({"sessionId": name, "turns": []}))
    named = {"raw": [{"planId": f"{name}-1"}]} if error else {}
    lines = [line(0, "agent", "Hello"), line(10, "user", ASKED), line(12, "agent", SAID, **named)]
    (folder / "transcript.jsonl").write_text("".join(lines))
    return folder, trace


def test_previews_are_test_traffic(clean, run):
    for name, plot in PLOTS.items():
        preview(name, *plot)
    store = afaudit.open()
    ran = run("import", "project")
    assert "--include-test" in ran.err and "Not recognised" not in ran.err
    assert verdicts(store) == clean
    ran = run("check", "reliability")
    assert (ran.code, "--include-test" in ran.out) == (3, True)


@pytest.mark.parametrize("order", [("files", "tables"), ("tables", "files")])
def test_a_session_in_both_a_trace_file_and_data_360_counts_once(order):
    traces = Traces()
    for at, error in PLOTS.values():
        traces.session(at).turn(action(fails=error, n=1), step(), text=ASKED)
    traces.export(Path("tables"))
    alone = afaudit.open("alone.duckdb")
    alone.import_files("tables")
    first, second, _ = alone.sql("select session_id from conversations order by started_at")[:, 0]
    preview(second, 100, None)[0].rename("files")
    for name in (first, "only-here"):
        exported = otel(otel_spans(0, None), **{"session.id": name})
        Path("files", f"{name}.json").write_text(json.dumps(exported))
    store = afaudit.open()
    for folder in order:
        store.import_files(folder)
        store.grounding.score()
    alone.grounding.score()
    for view in ("turns", "steps", "messages", "grounding_scores"):
        each = f"select session_id, count(*) from {view} group by all order by all"
        (name, number), *others = store.sql(each).rows()
        assert name == "only-here" and number
        assert others == alone.sql(each).rows()


def test_a_partial_copy_from_data_360_hides_no_failure_that_a_trace_file_has():
    traces, store = Traces(), afaudit.open()
    session = traces.session().turn()
    again = {f"agent.messages.{who}.0.content": "Hi" for who in ("user", "assistant")}
    spans = [
        *otel_spans(0, None),
        span("t2", "Orders", 30, 32, **again),
        span("s3", "reply", 30, 31, "t2", "HTTP 503", **{"step.type": "LLM_STEP"}),
    ]
    Path("a.json").write_text(json.dumps(otel(spans, **{"session.id": session.id})))
    store.import_files("a.json", traces.export(Path("early")))
    turns = "select status, contains(turn_id, ':') as is_from_file from turns order by started_at"
    assert store.sql(turns).rows() == [("ok", True), ("error", True)]
    session.turn(step(error="HTTP 503")).turn()
    store.import_files(traces.export(Path("later")))
    assert store.sql(turns).rows() == [("ok", False), ("error", False), ("ok", False)]
    assert store.show(session.id).outcome == "error"
    assert store.show(session.id).timeline["kind"].to_list().count("user") == 3


def test_a_trace_that_comes_without_its_transcript_is_not_counted_twice():
    folder, _ = preview("a", 0, None)
    (alone, _), (whole, _) = staged(folder / "traces"), staged(folder)
    assert alone["participants"][0]["agent"] == "Agent"
    for table, rows in alone.items():
        assert {row["key"] for row in rows} <= {row["key"] for row in whole[table]}


def test_a_trace_in_builders_wrapper_and_a_broken_one():
    _, trace = preview("a", 0, None)
    Path("a.json").write_text(json.dumps({"actions": [{"state": "SUCCESS", "returnValue": trace}]}))
    assert len(staged("a.json")[0]["steps"]) == 2
    Path("a.json").write_text(json.dumps(trace | {"plan": [{"type": "FunctionStep"}]}))
    with pytest.raises(BadFile, match=r"a\.json is a trace, but lacks 'function'"):
        staged("a.json")
