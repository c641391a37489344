"""Putting a wrong import right."""

from io import StringIO
from pathlib import Path

import polars as pl
import pytest

import afaudit
from afaudit.errors import BadSetting, Conflict, NotFound
from afaudit.review.labels import Label
from afaudit.store import coverage
from afaudit.store.access import reading
from tests.conftest import CASES, figures
from tests.store.conftest import is_in_bytes
from tests.traces import DAY, HOUR, LLM_503, Traces, moment, stamp, step

FIRST = "select strftime(min(sent_at), '%H:%M') from messages"


@pytest.mark.parametrize(
    ("zone", "wrong"), [("America/New_York", "05:00"), ("Asia/Tokyo", "15:00")]
)
def test_a_wrong_time_zone_stops_the_next_import_and_can_be_replaced(run, zone, wrong):
    export, store, clean = CASES / "reimport", afaudit.open(), afaudit.open("clean.duckdb")
    run("import", export, "--timezone", zone)
    stopped = run("import", export, "--timezone", "UTC")
    assert stopped.code == 2
    for words in (
        "80 rows of AiAgentInteractionMessage",
        "UTC in the store",
        "--replace",
        "--keep",
    ):
        assert words in stopped.err
    assert run("import", export, "--timezone", "UTC", "--keep").code == 0
    assert store.sql(FIRST).item() == wrong
    assert run("import", export, "--timezone", "UTC", "--replace").code == 0
    clean.import_files(export, timezone="UTC")
    assert (store.sql(FIRST).item(), figures(store)) == ("00:00", figures(clean))
    assert run("import", export, "--timezone", "UTC").code == 0
    assert run("import", export, "--timezone", zone).code == 2


def changed(frame, name, **values):
    columns = {f"ssot__{key}__c": pl.lit(value) for key, value in values.items()}
    frame.with_columns(**columns).write_csv(name)
    return name


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("messages", {"MessageSentTimestamp": "2062-11-02T01:00:02Z"}),
        ("messages", {"ContentText": "CafÃ©"}),
        ("messages", {"ContentText": "Café au lait"}),
        ("messages", {"AiAgentSessionId": "zz"}),
        ("sessions", {"AiAgentChannelType": "Builder"}),
        ("participants", {"AiAgentSessionId": "zz"}),
        ("interactions", {"AiAgentSessionId": "zz"}),
        ("steps", {"EndTimestamp": "2062-11-02T01:00:02Z"}),
        ("steps", {"AiAgentInteractionId": "zz"}),
        ("steps", {"InputValueText": "CafÃ©"}),
    ],
)
def test_replacing_gives_what_a_clean_import_gives(traces, load, table, values):
    traces.session().turn(step(input="Café", error=LLM_503), text="Café")
    clean, store = load(traces), load(traces, without=[table])
    right = clean.path.parent / "export" / f"{table}.parquet"
    wrong = changed(traces.frames()[table], "wrong.csv", **values)
    with pytest.raises(Conflict, match="The files disagree"):
        store.import_files(wrong, right, replace=True)
    store.import_files(wrong)
    with pytest.raises(Conflict) as stop:
        store.import_files(right)
    assert "Caf" not in str(stop.value)
    store.import_files(right, replace=True)
    assert figures(store) == figures(clean)
    for view in ("messages", "steps"):
        assert store.sql_rows(f"from {view} order by all") == clean.sql_rows(
            f"from {view} order by all"
        )


def test_rows_as_people_save_them_and_late_ends_are_no_conflict(traces, load):
    traces.session(0.25, is_empty=True).turn(step(), text='Say "hi"\nto  me & you')
    store, frames = load(traces), traces.frames()
    before = store.sql("select sent_at from messages order by all")
    asked = frames["messages"].head(1)
    for file in (
        changed(asked, "seconds.csv", MessageSentTimestamp=stamp(10)),
        changed(asked, "minutes.csv", MessageSentTimestamp=stamp(0)),
        changed(asked, "lines.csv", ContentText="Say &quot;hi&quot;\r\nto me &amp; you"),
        changed(frames["steps"], "busy.csv", OutputValueText="処理中"),
        changed(frames["steps"], "done.csv", OutputValueText="完了"),
        changed(frames["steps"], "end.csv", EndTimestamp=stamp(HOUR)),
    ):
        store.import_files(file)
    assert store.sql("select sent_at from messages order by all").equals(before)


def test_a_file_with_two_versions_of_a_row_can_be_repeated(traces):
    frame = traces.many(1).frames()["sessions"]
    both = pl.concat([frame, frame.with_columns(ssot__StartTimestamp__c=pl.lit(stamp(HOUR)))])
    both.write_csv("both.csv")
    store = afaudit.open()
    assert [store.import_files("both.csv").tables[0].rows_added for _ in range(2)] == [1, 0]
    frame.write_csv("first.csv")
    assert store.import_files("first.csv", replace=True).tables[0].rows_updated == 1
    with pytest.raises(Conflict):
        store.import_files("both.csv")


def test_replacing_also_takes_an_end_that_could_have_been_late(traces, load):
    store = load(traces.many(1))
    store.import_files(changed(traces.frames()["steps"], "late.csv", EndTimestamp=stamp(HOUR)))
    store.import_files(store.path.parent / "export", replace=True)
    assert store.sql("select ended_at from steps").item() == moment(1)


def test_a_narrow_file_corrects_times_and_never_blanks_a_failure(traces, load):
    traces.session().turn(step(error=LLM_503))
    store = load(traces)
    store.purge(before="2026-12-01")
    narrow = traces.frames()["steps"].drop("ssot__ErrorMessageText__c")
    store.import_files(changed(narrow, "time.csv", StartTimestamp=stamp(5)), replace=True)
    assert store.sql("select started_at, is_failed from steps").row(0) == (moment(5), True)
    with pytest.raises(Conflict, match="columns that it lacks"):
        store.import_files(changed(narrow, "name.csv", Name="other"), replace=True)


def test_a_job_in_the_wrong_zone_is_corrected_and_still_moves_on():
    def save(status, modified):
        Path("jobs.csv").write_text(
            "Id,JobType,Status,CreatedDate,SystemModstamp\n"
            f"707000000000001,Queueable,{status},2026-11-02 00:00:00,2026-11-02 {modified}:00\n"
        )
        return "jobs.csv"

    store = afaudit.open()
    store.import_files(save("Queued", "00:00"), timezone="America/New_York")
    store.import_files(save("Queued", "00:00"), timezone="UTC", replace=True)
    store.import_files(save("Processing", "00:05"), timezone="UTC")
    assert store.sql("select status, created_at from sf_async_jobs").row(0) == (
        "Processing",
        moment(0),
    )


def test_a_stray_row_is_removed_by_its_time_after_asking(traces, load, run, monkeypatch):
    store = load(traces.many(30).many(10, fails=True))
    before, stray = figures(store), Traces()
    stray.numbers = iter(range(1000, 2000))
    store.import_files(stray.many(1, at=9000 * DAY).export(Path("stray")))
    monkeypatch.setattr("sys.stdin", StringIO("n\ny\n"))
    command = ("remove", "--since", "2040-01-01", "--store", store.path)
    assert run(*command, "--dry-run").out.startswith("This would remove 7 rows")
    assert (run(*command).code, figures(store) == before) == (2, False)
    assert (run(*command).code, figures(store)) == (0, before)
    assert run(*command).out == "No stored row matches.\n"
    with reading(store.path, store.settings) as database:
        assert coverage.spans(database, "messages", "imported")[-1][1] < moment(DAY)
    with pytest.raises(BadSetting, match="Say what to remove"):
        store.remove()
    with pytest.raises(NotFound, match="AsyncApexJob"):
        store.remove(tables=["AsyncApexJobs"])


def test_removing_a_files_rows_keeps_labels_and_a_purge_then_clears_the_bytes(load, uncompressed):
    good, bad = Traces(), Traces()
    bad.numbers = iter(range(1000, 2000))
    for traces, text in ((good, "Hello"), (bad, "I am ann@example.com")):
        for at in range(4):
            found = step("ACTION_STEP", "find_order", output='{"total": 20}')
            traces.session(at * HOUR).turn(found, text=text, reply="Your total is $20.")
    store = load(good)
    before = figures(store)
    store.import_files(bad.export(Path("bad")))
    store.grounding.sample()
    drawn = [one.response_id for one in store.grounding.to_review()]
    drawn.sort(key=len)
    store.grounding.label([Label(id, "me", "grounded") for id in drawn[:6]])
    assert {one.table: one.rows for one in store.remove("bad")}["AiAgentSession"] == 4
    labelled = "select count(*), count(label) from grounding_scores where kind = 'factual'"
    assert (figures(store), store.sql(labelled).row(0)) == (before, (4, 4))
    assert store.grounding.to_review() == []
    store.purge(people=["ann@example.com"], dry_run=True)
    store.import_files("bad")
    store.grounding.score()
    assert store.sql(labelled).row(0) == (8, 6)
    store.remove("bad")
    store.purge(people=["ann@example.com"])
    assert not is_in_bytes(store, "ann@example.com")


def test_removing_a_session_sets_its_delegate_free(traces, load):
    parent = traces.session().turn()
    parent.delegate(step(error=LLM_503))
    store = load(traces)
    sessions = traces.frames()["sessions"]
    sessions.head(1).write_csv("parent.csv")
    store.remove("parent.csv")
    del traces.tables["sessions"][0]
    assert figures(store) == figures(load(traces))


def test_a_store_forgets_an_org_whose_rows_are_all_removed(traces):
    store, sessions = afaudit.open(), traces.many(1).frames()["sessions"]
    store.import_files(changed(sessions, "wrong.csv", ExternalSourceId="00D000000000002"))
    store.remove("wrong.csv")
    right = store.import_files(changed(sessions, "right.csv", ExternalSourceId="00D000000000001"))
    assert right.tables[0].rows_added == 1
