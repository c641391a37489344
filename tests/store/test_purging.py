import json
import stat
from io import StringIO
from pathlib import Path

import pytest

from afaudit.errors import BadSetting, NotFound
from afaudit.review.labels import Label
from afaudit.store.sweep import TEXT_COLUMNS
from afaudit.tables import TABLES
from tests.store.conftest import is_in_bytes
from tests.traces import DAY, action, stamp, step

MARKER, KEPT = "zq7marker", "zq7kept"
pytestmark = pytest.mark.usefixtures("uncompressed")
PERSON = "0PA000000000AbcEAE"


def write_everything(traces, at, text):
    """A conversation with the text in every free-text field of every table."""
    tag = f"id{at}"
    session = traces.session(at).turn(
        step(input=text, output=text) | {"GenerationId": f"g{tag}"},
        action(said=text, fails=text),
        step(error=text),
        text=text,
        reply=f"Your total is $12.50, {text}.",
    )
    traces.add(
        "participants",
        AiAgentSessionId=session.id,
        AiAgentSessionParticipantRole="USER",
        ParticipantId=PERSON if not at else None,
    )
    links = {
        "gateway_requests": {"id": f"q{tag}", "session_id": f'"{session.id}"'},
        "generations": {"id": f"g{tag}"},
        "content_categories": {"parent_id": f"g{tag}", "detector": "TaskResolution"},
        "feedback": {"id": f"f{tag}", "generation_id": f"g{tag}"},
        "feedback_details": {"feedback_id": f"f{tag}"},
        "grounding_records": {"id": f"o{tag}", "request_id": f"q{tag}"},
        "citations": {"grounding_record_id": f"o{tag}"},
        "retriever_requests": {"id": f"r{tag}", "session_id": session.id},
        "retriever_responses": {"request_id": f"r{tag}"},
        "fallback_log": {"session_id": session.id, "tier": "Rules", "is_success": "false"},
        "async_jobs": {"status": "Failed", "type": "Queueable"},
        "apex_exceptions": {"request_id": tag, "type": "System.LimitException"},
        "subscribers": {"name": "Ship", "topic": "Order__e", "status": "Error"},
    }
    assert TEXT_COLUMNS.keys() - links.keys() == {"steps", "messages", "participants"}
    for name, values in links.items():
        table, values = TABLES[name], {"id": f"{name}{tag}"} | values
        row = {
            table.api_column(one): text if one.kind in ("text", "payload") else values.get(one.name)
            for one in table.columns
        }
        traces.tables[name].append(
            row | {table.api_column(table.column(table.time_column)): stamp(at + 10)}
        )
    return session


def everything(store):
    audits = json.loads(store.check().to_json())["audits"]
    return {name: (audit["indicators"], audit["tables"]) for name, audit in audits.items()}


def test_a_marker_reaches_no_output_and_a_purge_takes_it_from_the_bytes(
    traces, load, run, tmp_path
):
    write_everything(traces, 0, MARKER)
    write_everything(traces, 2 * DAY, KEPT)
    store = load(traces)
    options = ("--store", store.path)
    outputs = [run("check", *options), run("check", "--json", *options), run("report", *options)]
    texts = [one.out + one.err for one in outputs] + [
        file.read_text() for file in Path("reports").iterdir()
    ]
    assert not any(MARKER in text for text in texts)
    assert MARKER in run("check", "--json", "--include-text", *options).out
    store.grounding.sample("sheet.csv")
    store.grounding.label(
        [
            Label(one.response_id, "me", "grounded", one.case.question)
            for one in store.grounding.to_review()
        ]
    )
    store.path.with_name("store.duckdb.v0.backup").write_text(MARKER)
    before = everything(store)
    assert MARKER.encode() in store.path.read_bytes()

    receipt = run("purge", "--before", "2026-11-03", "--yes", *options).out
    assert all(
        words in receipt
        for words in ("in 1 conversation.", "Label notes", "sheet.csv", "v0.backup")
    )
    assert (is_in_bytes(store, MARKER), is_in_bytes(store, KEPT)) == (False, True)
    assert everything(store) == before
    assert stat.S_IMODE(store.path.stat().st_mode) == 0o600

    for name, frame in traces.frames().items():
        frame.select(reversed(frame.columns)).write_csv(tmp_path / f"{name}.csv")
    store.import_files(*(tmp_path / f"{name}.csv" for name in traces.tables))
    assert not is_in_bytes(store, MARKER)
    assert everything(store) == before


@pytest.mark.parametrize(
    ("written", "person"),
    [
        ("Write to\\nPat.Lee@Example.com.", "pat.lee@example.com"),
        ("Call (415) 555-0132 2 times", "+1 415 555 0132"),
        ("It is...pat%40example.com-thanks", "pat@example.com"),
        ("Hello", PERSON[:15]),
    ],
)
def test_a_person_loses_each_conversation_that_names_them_and_its_late_rows(
    traces, load, tmp_path, written, person
):
    session = write_everything(traces, 0, f"{MARKER} {written}")
    write_everything(traces, DAY, f"{KEPT} at.lee@example.com 415 555 0133")
    for name in ("async_jobs", "apex_exceptions", "subscribers") * (person == PERSON[:15]):
        del traces.tables[name]
    store = load(traces)
    assert store.purge(people=[person], dry_run=True).sessions == 1
    assert is_in_bytes(store, MARKER)
    assert store.purge(people=[person]).sessions == 1
    session.turn(step(input=MARKER), text=MARKER).turn(step(input=MARKER), id="NOT_SET")
    for tables in (["steps"], traces.tables):
        store.import_files(
            traces.export(tmp_path / str(len(tables)), set(traces.tables) - set(tables))
        )
    assert [is_in_bytes(store, text) for text in (MARKER, person, "555-0132", KEPT)] == [
        False,
        False,
        False,
        True,
    ]


def test_purge_asks_first_and_a_purged_sample_can_still_finish(traces, load, run, monkeypatch):
    session = write_everything(traces, 0, MARKER)
    store = load(traces)
    store.grounding.sample()
    monkeypatch.setattr("sys.stdin", StringIO("n\ny\n"))
    declined = run("purge", "--session", session.id, "--store", store.path)
    assert (
        declined.code,
        "would remove" in declined.err,
        MARKER in repr(store.show(session.id)),
    ) == (2, True, True)
    assert run("purge", "--session", session.id, "--store", store.path).code == 0
    assert MARKER not in repr(store.show(session.id))
    assert store.grounding.to_review("someone") == []
    for error, request in (
        (BadSetting, {}),
        (BadSetting, {"people": ["Pat"]}),
        (NotFound, {"sessions": ["x"]}),
    ):
        with pytest.raises(error):
            store.purge(**request)
