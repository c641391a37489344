from pathlib import Path
from random import Random
from tempfile import mkdtemp

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import afaudit
from afaudit.errors import BadFile, WrongOrg
from afaudit.store import models
from tests.conftest import REFERENCE, figures
from tests.traces import HOUR, LLM_503, Traces, action, stamp, step


def imported(*imports):
    """A new store, after one import for each list of frames."""
    folder = Path(mkdtemp(dir="."))
    store = afaudit.open(folder / "store.duckdb")
    for number, frames in enumerate(imports):
        paths = [folder / f"{number}-{place}.parquet" for place in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            frame.write_parquet(path)
        if paths:
            store.import_files(*paths)
    return store


def eventful():
    traces = Traces().many(30).many(8, at=HOUR, fails=True).many(5, at=2 * HOUR).settle()
    first = traces.session().turn(action(fails="Boom", a=1), action(a=1)).turn(id="NOT_SET")
    traces.session(HOUR, work_item=first.work_item).escalate().end().work("Declined").work("Closed")
    traces.session().turn(step(error=LLM_503)).fallback().turn(wait=None)
    traces.session().escalate().end().work("Closed").messaging("Waiting").messaging("Ended")
    traces.tables["work"].append(
        traces.tables["work"][-1] | {"Status": "Assigned", "AcceptDateTime": None}
    )
    return list(traces.frames().values())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clean"))
        return figures(imported(eventful()))


@settings(max_examples=8)
@given(seed=st.integers(), parts=st.integers(1, 3))
def test_order_duplicates_and_splitting_change_no_result(clean, seed, parts):
    random = Random(seed)
    imports = [[] for _ in range(parts)]
    for frame in eventful():
        rows = [*range(len(frame)), *random.choices(range(len(frame)), k=len(frame) // 3)]
        random.shuffle(rows)
        cuts = [0, *sorted(random.choices(range(len(rows) + 1), k=parts - 1)), len(rows)]
        for frames, start, end in zip(imports, cuts, cuts[1:], strict=False):
            frames += [frame[rows[start:end]]] * (end > start)
    assert figures(imported(*imports)) == clean


@pytest.mark.parametrize("order", [1, -1])
def test_one_table_at_a_time_in_either_order(clean, order):
    assert figures(imported(*[[frame] for frame in eventful()[::order]])) == clean


def test_computing_the_models_in_parts_changes_no_result(monkeypatch):
    traces = Traces().many(9, fails=True).settle()
    session = traces.session(HOUR).turn(step(error=LLM_503), step())
    traces.session(9 * HOUR, work_item=session.work_item).escalate().end().work("Declined")
    # Rows with no time, or with one far from their session's, still belong to it.
    for table, column in (("steps", "Start"), ("messages", "MessageSent"), ("sessions", "Start")):
        for row, at in zip(traces.tables[table][::3], (None, -HOUR, 99 * HOUR), strict=False):
            row[f"ssot__{column}Timestamp__c"] = stamp(at)
    frames = list(traces.frames().values())
    whole = imported(frames)
    monkeypatch.setattr(models, "SESSIONS_PER_PART", 2)
    in_parts = imported(frames)
    assert figures(in_parts) == figures(whole)
    seen = "select sum(step_count)::int, count(error_reason) from turn_facts"
    assert in_parts.sql(seen).row(0) == (len(traces.tables["steps"]) - 1, 9)


def test_loading_twice_changes_nothing(reference):
    store = afaudit.open()
    store.import_files(REFERENCE / "export")
    again = store.import_files(REFERENCE / "export")
    assert {(table.rows_added, table.rows_updated) for table in again.tables} == {(0, 0)}
    assert figures(store) == figures(reference)


def test_late_rows_correct_an_outcome(traces, load):
    session = traces.session().escalate().end().work("Assigned")
    store = load(traces.settle())
    assert store.show(session.id).outcome == "failed_handoff"
    late = traces.frames()["work"].with_columns(
        Status=pl.lit("Closed"), AcceptDateTime=pl.lit(stamp(60))
    )
    late.write_csv("late.csv")
    assert store.import_files("late.csv").tables[0].rows_updated == 1
    assert store.show(session.id).outcome == "handoff"


@pytest.mark.parametrize("order", [1, -1])
def test_the_newest_status_wins_under_either_length_of_id(traces, order):
    traces.session(work_item="0MwKb000000AbCd").escalate().end()
    states = [
        [pl.DataFrame({"Id": [id], "Status": [status], "SystemModstamp": [stamp(at)]})]
        for id, status, at in (
            ("0MwKb000000AbCdKAK", "Active", 1),
            ("0MwKb000000AbCd", "Waiting", 2),
        )
    ]
    store = imported(list(traces.frames().values()), *states[::order])
    assert store.sql("select outcome from conversations").item() == "pending"


def test_steps_without_their_error_column_never_pass_and_never_blank_it(traces):
    frames = traces.many(40).many(10, fails=True).frames()
    wide = frames.pop("steps")
    narrow = wide.drop("ssot__ErrorMessageText__c")
    assert imported([*frames.values(), narrow]).check().verdict == "no_data"
    whole = figures(imported([*frames.values(), wide]))
    assert figures(imported([*frames.values(), wide], [narrow])) == whole
    assert figures(imported([*frames.values(), narrow], [wide])) == whole


@pytest.mark.parametrize("order", [1, -1])
def test_a_step_that_is_delivered_twice_keeps_the_text_of_its_failure(traces, order):
    traces.session().turn(step(error="None"))
    fine = traces.frames()["steps"]
    failed = fine.with_columns(ssot__ErrorMessageText__c=pl.lit("Apex CPU time limit exceeded"))
    store = imported(*[[fine], [failed]][::order])
    assert store.sql("select is_failed, error from steps").row(0) == (
        True,
        "Apex CPU time limit exceeded",
    )


def test_work_without_its_bot_column_is_not_taken_for_a_persons(traces):
    traces.session().work("Closed", bot=True).turn(step(error=LLM_503))
    frames = traces.frames()
    store = imported([frames.pop("work").drop("BotId"), *frames.values()])
    assert store.sql("select outcome from conversations").item() == "error"


def sessions_of(org_id):
    frame = Traces().many(2).frames()["sessions"]
    return frame.with_columns(
        ssot__Id__c=pl.col("ssot__Id__c") + org_id, ssot__ExternalSourceId__c=pl.lit(org_id)
    )


def test_a_store_holds_one_org():
    store = imported([sessions_of("00D000000000001")], [sessions_of("00D000000000001EAA")])
    sessions_of("00D000000000002").write_parquet("other.parquet")
    with pytest.raises(WrongOrg, match=r"other\.parquet has rows from org 00D000000000002"):
        store.import_files("other.parquet")
    assert len(store.sql("from conversations")) == 4
    with pytest.raises(WrongOrg):
        imported([sessions_of("00D000000000001"), sessions_of("00D000000000002")])


def test_a_bad_value_is_named_and_nothing_is_loaded(traces, load, tmp_path):
    store = load(Traces().many(1))
    before = figures(store)
    traces.many(3).tables["steps"][2]["ssot__StartTimestamp__c"] = "11/02/2026 10:00"
    message = r"steps\.parquet, row 3, column ssot__StartTimestamp__c: '11/02/2026 10:00' is not"
    with pytest.raises(BadFile, match=message):
        store.import_files(traces.export(tmp_path / "bad"))
    assert figures(store) == before
