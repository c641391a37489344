"""Data on which a verdict would be easy to get wrong."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from pytest import approx

import afaudit
from tests.audits.test_indicators import office_hours
from tests.conftest import CASES, REFERENCE
from tests.traces import DAY, HOUR, stamp


def loaded(case, config="", **options):
    Path("afaudit.toml").write_text(config)
    store = afaudit.open()
    store.import_files(CASES / case, **options)
    return store


def titles(result):
    return [finding.title for finding in result.findings]


def test_traces_that_stop_while_jobs_go_on(run):
    result = loaded("traces-stop").audit("reliability")
    assert (result.verdict, titles(result)[0]) == (
        "inconclusive",
        "The data has a hole of 19.8 days",
    )
    assert run("check", "reliability", "--strict").code == 3


def test_a_long_silence_is_no_operating_time_and_no_pass():
    result = loaded("agent-outage").audit("reliability")
    assert any(title.startswith("Svc was silent for 21") for title in titles(result))
    assert result.indicator("mtbf_hours", "Svc").numerator == approx(144, abs=2)
    assert result.indicator("conversation_success", "Svc").verdict == "inconclusive"


def test_an_agent_that_is_silent_at_the_end_does_not_pass(load):
    traces = office_hours(range(4), skip=[(3, hour) for hour in range(13, 17)])
    result = load(traces.many(90, every=HOUR, agent="Other")).audit("reliability")
    verdicts = [
        result.indicator("conversation_success", name).verdict for name in ("Agent", "Other")
    ]
    assert verdicts == ["inconclusive", "pass"]


def test_one_day_does_not_show_what_is_usual(load):
    assert load(office_hours([0]).many(1, at=DAY + 16 * HOUR)).audit("reliability").findings == ()
    store = loaded("silence-from-one-day")
    assert store.audit("reliability", include_test=True).tables["silences"].is_empty()


def test_a_row_from_the_future_is_named_and_moves_nothing(run):
    store = loaded("future-row/export")
    store.import_files(CASES / "future-row" / "stray")
    ran = run("check")
    assert (ran.code, "32 of 40" in ran.out, "1 row of AsyncApexJob" in ran.out) == (1, True, True)
    store.import_files(CASES / "future-row" / "typo", replace=True)
    assert "32 of 40" in run("check").out


def test_a_cut_export_is_doubted_until_its_span_is_whole():
    store = loaded("cut-forgotten/monday.json")
    store.import_files(CASES / "cut-forgotten" / "tuesday.json")
    assert store.audit("capacity").verdict == "inconclusive"
    page = json.loads((CASES / "cut-forgotten" / "monday.json").read_text())
    Path("whole.json").write_text(json.dumps(page | {"totalSize": 40, "done": True}))
    store.import_files("whole.json")
    assert store.audit("capacity").verdict == "pass"


def test_pages_that_are_imported_one_by_one_add_up():
    store = afaudit.open()
    page = json.loads((CASES / "cut-forgotten" / "monday.json").read_text())
    verdicts = []
    for records in (page["records"][:35], page["records"][35:]):
        Path("page.json").write_text(json.dumps(page | {"totalSize": 40, "records": records}))
        store.import_files("page.json")
        verdicts.append(store.audit("capacity").verdict)
    assert verdicts == ["inconclusive", "pass"]


def test_the_newest_count_speaks_for_the_default_window(traces, load):
    store = load(traces.many(3))
    for name, ids in (("a.csv", range(6000)), ("b.csv", range(6000, 12_000))):
        rows = {"Id": [f"003{id:012}" for id in ids], "AccountId": "001000000000001"}
        pl.DataFrame(rows).write_csv(name)
    store.import_files("a.csv", as_of="2026-11-03T09:00")
    store.import_files("a.csv", "b.csv", as_of="2026-11-03T09:05")
    verdicts = [
        store.audit("skew", until=until).indicator("skewed_parents").verdict
        for until in (None, "2026-11-03T09:01", "2026-11-02", "2026-10-20")
    ]
    assert verdicts == ["breach", "pass", "pass", "no_data"]


def test_times_without_seconds_settle_no_wait():
    Path("afaudit.toml").write_text(
        "[reliability]\nsuccess_target = 0.9\nlatency_p95_target_seconds = 200"
    )
    store = afaudit.open()
    assert "lack seconds" in store.import_files(CASES / "no-seconds", timezone="UTC").warnings[0]
    result = store.audit("reliability")
    success = result.indicator("conversation_success", "Svc")
    assert (success.verdict, success.note) == ("inconclusive", "the times lack seconds")
    assert result.indicator("reply_latency_p95_seconds", "Svc").verdict == "no_data"


def test_a_reply_that_is_stamped_early_is_a_reply():
    success = loaded("clock-skew").audit("reliability").indicator("conversation_success")
    assert (success.numerator, success.denominator, success.verdict) == (40, 40, "pass")


def test_latency_does_not_pass_beside_turns_with_no_reply():
    store = loaded("latency", "[reliability]\nlatency_p95_target_seconds = 5")
    p95 = store.audit("reliability").indicator("reply_latency_p95_seconds", "Svc")
    assert (p95.value, p95.verdict, p95.note) == (None, "breach", "no reply")


def test_a_breach_counts_without_its_parts_main_source(reference):
    result = reference.audit("capacity", since="2026-11-08", until="2026-11-09")
    assert (result.verdict, result.indicator("governor_breaches").value) == ("breach", 9)


@pytest.mark.parametrize(
    ("as_of", "verdict"), [("2026-11-08", "breach"), ("2026-11-29", "no_data")]
)
def test_a_log_from_weeks_later_is_no_evidence(as_of, verdict):
    store = loaded("utf16-debug-log", as_of=as_of)
    result = store.audit("capacity", since="2026-11-02", until="2026-11-03")
    assert result.indicator("transaction_limit_use").verdict == verdict


def test_a_week_does_not_pass_for_a_month(reference):
    week, month = (
        reference.audit("reliability", agent="HR_Helper", **window).verdict
        for window in ({}, {"month": "2026-11"})
    )
    assert (week, month) == ("pass", "inconclusive")
    assert "begins where the data does" in repr(reference.check("reliability"))


def test_a_skipped_file_of_messages_is_doubted_until_it_is_read(traces, tmp_path):
    export = traces.many(40).many(40, at=HOUR).export(tmp_path / "export", without=["messages"])
    messages = traces.frames()["messages"]
    messages[:-1].write_csv(export / "messages-1.csv")
    french = messages[-1:].rename(lambda name: f"Colonne {messages.columns.index(name)}")
    french.write_csv(export / "messages-2.csv")
    store = afaudit.open()
    store.import_files(export)
    assert (
        store.audit("reliability").indicator("conversation_success").note
        == "a file could not be read"
    )
    messages[-1:].write_csv(export / "messages-2.csv")
    store.import_files(export)
    assert store.audit("reliability").verdict == "pass"


def test_a_transfer_that_nobody_is_known_to_have_taken_cannot_carry_a_pass(traces, load):
    for at in range(10):
        traces.session(at).escalate().end().work("Closed")
    traces.many(40).settle()
    verdicts = [load(traces, without=lost).audit("reliability").verdict for lost in ([], ["work"])]
    assert verdicts == ["pass", "inconclusive"]


def test_the_settings_beside_a_store_are_its_own(traces, load):
    store = load(traces.many(90).many(10, fails=True), "[reliability]\nsuccess_target = 0.8")
    assert afaudit.open(store.path).audit("reliability").verdict == "pass"


def test_the_whole_run_needs_its_traces(traces, load, run):
    shutil.copy(REFERENCE / "export" / "AsyncApexJob.parquet", "jobs.parquet")
    Path("afaudit.toml").write_text("[capacity]\njob_success_target = 0.5\nstuck_after_hours = 999")
    run("import", "jobs.parquet")
    assert [run("check", *strict).code for strict in ([], ["--strict"])] == [0, 3]
    run("import", traces.many(40, at=-40 * DAY).export(Path("old")))
    assert run("check", "--since", stamp(0)).code == 3


WEEKDAYS = [day for day in range(28) if day % 7 < 5]


def test_missing_working_days_at_the_start_are_a_hole_and_a_weekend_is_none(load):
    month, week = load(office_hours(WEEKDAYS[2:])), load(office_hours(WEEKDAYS[:5]))
    assert (
        month.audit("reliability", since="2026-11-02", until="2026-11-06").verdict == "inconclusive"
    )
    assert month.audit("reliability", since="2026-11-09", until="2026-11-30").verdict == "pass"
    assert week.audit("reliability", since="2026-11-02", until="2026-11-09").verdict == "pass"


def test_round_the_clock_traffic_has_no_weekend(traces, load):
    traces.many(3 * 48, at=2 * DAY, every=1800).many(2 * 48, at=7 * DAY, every=1800)
    assert titles(load(traces).audit("reliability")) == ["The data has a hole of 48.5 h"]


def test_the_only_agent_falls_silent_while_jobs_go_on(traces, load):
    traces.many(99 * 3, every=1200)
    traces.record("jobs", "707", JobType="Queueable", Status="Completed", CreatedDate=120 * HOUR)
    success = load(traces).audit("reliability").indicator("conversation_success")
    assert success.verdict == "inconclusive"


def test_a_skipped_file_of_jobs_is_not_made_good_by_one_known_row():
    jobs = pl.read_csv(CASES / "traces-stop" / "jobs.csv", infer_schema=False)
    Path("export").mkdir()
    Path("export/next-steps.txt").write_text("Ask Pat about it.\nThen export again.\n")
    jobs[:60].write_csv("export/first.csv")
    jobs[60:].drop("JobType").write_csv("export/second.csv")
    jobs[:1].write_csv("known.csv")
    jobs[60:].write_csv("second.csv")
    store, verdicts = afaudit.open(), []
    for path in ("export", "known.csv", "second.csv"):
        assert "next-steps" not in str(store.import_files(path).warnings)
        verdicts.append(store.audit("capacity").verdict)
    assert verdicts == ["inconclusive", "inconclusive", "pass"]


def test_a_skipped_part_of_a_counted_object_is_doubted():
    ids = [f"003{id:012}" for id in range(60)]
    pl.DataFrame({"Id": ids, "AccountId": "001000000000001"}).write_csv("Contact1.csv")
    pl.DataFrame({"Identifiant": ids, "Compte": "001000000000001"}).write_csv("Contact2.csv")
    store = afaudit.open()
    store.import_files("Contact1.csv", "Contact2.csv")
    result = store.audit("skew")
    assert (result.verdict, "Contact2.csv" in result.notes[0]) == ("inconclusive", True)
