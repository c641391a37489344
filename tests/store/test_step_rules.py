"""Which steps failed and why, in every dialect."""

import html
import json

import pytest

import afaudit
from tests.traces import Traces, step

STATUS_ERROR = {"actionResponse": {"__action_execution_status__": "error"}}
PLANNER_ERROR = '{\n  "historyEntryType" : "ACTION_ERROR_RESPONSE"\n}'
PLACEHOLDER = '{"message":"None","source":"mgr.step.error"}'
UNKNOWN = "Unclassified error"


def escaped(text):
    return html.escape(text).replace("&#x27;", "&#39;").replace("\\", "&#92;")


def acts(output):
    return step("ACTION_STEP", output=output)


CASES = [
    *[(step(error=text), None) for text in (None, "", "  ", "NOT_SET", "None", PLACEHOLDER)],
    (step(error='{"source": "mgr.step.error", "message": "None"}'), None),
    (step(error=escaped(PLACEHOLDER)), None),
    (step(error='{"message":"Boom","source":"mgr.step.error"}'), UNKNOWN),
    (step(error="None of the records matched"), UNKNOWN),
    (step(error="Order 503 was not found"), UNKNOWN),
    (step(error="Status: 429"), "HTTP 429"),
    (step(error="HTTP 502 Bad Gateway"), "HTTP 5xx"),
    (step(error="Read timed out"), "Call timed out"),
    (step(error="UNABLE_TO_LOCK_ROW"), "Row lock"),
    (step(error="Apex heap size too large"), "Apex heap limit"),
    (acts(json.dumps(STATUS_ERROR)), UNKNOWN),
    (acts(repr(STATUS_ERROR)), UNKNOWN),
    (acts(escaped(json.dumps(STATUS_ERROR))), UNKNOWN),
    (acts(escaped(repr(STATUS_ERROR))), UNKNOWN),
    (
        acts("{&quot;mgr.tool.status&quot;: &quot;error&quot;, &quot;a&quot;: &quot;can't&quot;}"),
        UNKNOWN,
    ),
    (acts('{"mgr.tool.status": "error", "timeout_ms": 5, "timeout": 5}'), UNKNOWN),
    (step(error="FIELD_CUSTOM_VALIDATION_EXCEPTION: validation failed"), "Validation rule"),
    (acts(PLANNER_ERROR), UNKNOWN),
    (acts(json.dumps({"result": PLANNER_ERROR})), UNKNOWN),
    (acts(PLANNER_ERROR.replace("ERROR", "SUCCESS")), None),
    (acts('{"mgr.tool.status":"error"}'), UNKNOWN),
    (acts('{"mgr.tool.status":"success"}'), None),
    (acts('{"errors":[{"statusCode":"X","message":"Too many DML rows"}]}'), "DML limit"),
    (acts('{"actionResponse":{"found":false,"errors":[]}}'), None),
    (acts(json.dumps({"__action_execution_status__": "success", "note": PLANNER_ERROR})), None),
    (step("FunctionStep", output=PLANNER_ERROR), UNKNOWN),
    (step(output=PLANNER_ERROR), None),
]


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    folder, traces = tmp_path_factory.mktemp("rules"), Traces()
    traces.session().turn(*[one for one, _ in CASES])
    store = afaudit.open(folder / "store.duckdb")
    store.import_files(traces.export(folder / "export"))
    return store.sql("select reason from steps order by started_at")["reason"].to_list()


@pytest.mark.parametrize("number", range(len(CASES)))
def test_failure_reason(reasons, number):
    assert reasons[number] == CASES[number][1], CASES[number][0]


def test_text_is_decoded_once_and_only_where_the_whole_file_is_escaped(load):
    typed = 'AT&amp;T "twins" <3'
    for write in (str, escaped):
        traces = Traces()
        traces.session().turn(text=write(typed)).turn(text=write("&lt;"))
        texts = load(traces).sql(
            "select content from messages where sender = 'user' order by sent_at"
        )
        assert texts["content"].to_list() == [typed, "&lt;"]
