"""An org that changes between syncs, or answers oddly."""

from datetime import timedelta
from random import Random

import duckdb
import polars as pl
import pytest

from afaudit.errors import QueryTimeout
from afaudit.sync.windows import walk
from afaudit.tables import TABLES
from tests.fake_org import Fault
from tests.sync.conftest import NOW, SESSIONS, ago, count, jobs, only, sessions, simulated
from tests.traces import START

DAILY = [ago(days=days) for days in range(1, 21)]


def test_a_new_data_space_or_column_is_read_whole(org):
    org.put(SESSIONS, sessions(*DAILY[:1]).drop("ssot__AiAgentChannelType__c"))
    org.put(
        SESSIONS,
        sessions(*DAILY, prefix="emea").drop("ssot__AiAgentChannelType__c"),
        data_space="emea",
    )
    only("sessions").sync()
    store = only("sessions", settings='data_space = "emea"')
    assert store.sync().sources[0].rows_added == 20
    org.put(SESSIONS, sessions(*DAILY, prefix="emea"), data_space="emea")
    store.sync()
    assert store.sql("select count(channel) from conversations").item() == 20


def test_an_empty_default_data_space_gives_way_to_the_one_with_traces(org):
    org.put(SESSIONS, sessions(*DAILY).clear())
    org.put(SESSIONS, sessions(*DAILY), data_space="emea")
    assert only("sessions").sync().sources[0].rows_added == 20


def test_an_updated_record_takes_its_newer_values(org):
    store = only("fallback_log")
    for succeeded, modified in (("true", ago(hours=2)), ("false", ago(hours=1))):
        row = {
            "Id": "a00000000000001AAA",
            "SessionId__c": "s",
            "Tier__c": "Rules",
            "OccurredAt__c": ago(days=1),
        }
        org.put(
            "Agent_Fallback_Log__c",
            pl.DataFrame([row | {"Succeeded__c": succeeded, "SystemModstamp": modified}]),
        )
        store.sync()
    assert store.sql("select is_success from sf_fallback_log").rows() == [(False,)]


def test_a_source_that_was_read_in_part_and_then_vanishes_has_failed(org, run):
    org.put("AgentWork", simulated()["AgentWork"])
    store = only("agent_work")
    org.faults = [Fault("503", lambda request: ">=" in (request.query or ""), None)]
    assert (len(store.sync().failed), count(store, "agent_work") > 0) == (1, True)
    org.faults, org.forbidden = [], {"AgentWork"}
    assert (run("sync").code, run("doctor").code) == (2, 2)


def test_importing_old_files_does_not_freshen_a_stale_sync(org):
    org.put(SESSIONS, sessions(ago(days=2)))
    store = only("sessions")
    store.sync()
    with duckdb.connect(store.path) as connection:
        connection.sql("update source_runs set ran_at = ran_at - interval 27 hours")
    for time, is_stale in ((ago(days=9), True), (ago(hours=1), False)):
        sessions(time, ago(days=10), prefix=time).write_parquet("more.parquet")
        store.import_files("more.parquet")
        titles = [finding.title for finding in store.audit("reliability").findings]
        assert any("out of date" in title for title in titles) == is_stale


def test_since_is_remembered_when_the_first_sync_fails(org):
    org.put(SESSIONS, sessions(*DAILY))
    store = only("sessions")
    org.faults = [Fault("503", lambda request: "query-sql" in request.path, None)]
    assert len(store.sync(since=ago(hours=80)).failed) == 1
    org.faults = []
    assert store.sync().sources[0].rows_read == 3


def test_a_first_sync_survives_a_timeout_on_finding_the_oldest_row(org):
    org.put(SESSIONS, sessions(ago(days=900), *DAILY))
    org.faults = [Fault("query_timeout", lambda request: "min(" in (request.query or ""), None)]
    assert only("sessions").sync().sources[0].rows_added == 21


@pytest.mark.parametrize("rows", [0, 100_000, 10**6])
def test_windows_tile_a_long_span_after_a_timeout(rows):
    calls = []

    def read(span):
        calls.append(span)
        if len(calls) == 1:
            raise QueryTimeout("Too slow")
        return rows if len(calls) < 8 else 100_000 * bool(rows)

    start = NOW - timedelta(days=2000)
    done = list(walk((start, NOW), start, read))
    assert [start, *(end for _, end in done)] == [*(begin for begin, _ in done), NOW]


def test_a_dry_run_prints_what_the_next_sync_sends(org):
    org.reset({"AgentWork": simulated()["AgentWork"], "AsyncApexJob": jobs(ago(days=1))})
    org.put("AiAgentSession__dll", sessions(*DAILY))
    store = only("agent_work", "async_jobs", "sessions")
    store.sync()
    planned = [
        statement for statements in store.sync_queries().values() for statement in statements
    ]
    org.requests.clear()
    store.sync()
    assert len(planned) == 3
    assert set(planned) <= {(request.query or "").strip() for request in org.requests}


def test_doctor_bundles_the_columns_of_a_table_that_it_cannot_use(org):
    org.put(SESSIONS, sessions(*DAILY).rename({"ssot__Id__c": "ssot__Key__c"}))
    (found,) = only("sessions").doctor().bundle()["sources"]
    assert (found["error_code"], found["columns"][0]) == ("NO_COLUMN", "ssot__Key__c")


def test_a_sync_corrects_a_wrong_import_and_never_stops(org, run):
    org_id = pl.lit(org.org_id)
    sessions(ago(hours=4)).with_columns(ssot__ExternalSourceId__c=org_id).write_csv("wrong.csv")
    org.put(SESSIONS, sessions(ago(hours=9)))
    store = only("sessions")
    store.import_files("wrong.csv")
    assert run("sync").code == 0
    assert store.sql("select started_at from conversations").item() == NOW - timedelta(hours=9)


def test_a_sync_brings_back_the_orgs_rows_that_were_removed(org):
    org.put(SESSIONS, sessions(*DAILY))
    store = only("sessions")
    store.sync()
    store.remove(since=ago(days=15), until=ago(days=10))
    assert count(store, "sessions") == 15
    store.sync()
    assert count(store, "sessions") == 20


@pytest.mark.parametrize(("hours", "left", "verdict"), [(30, 0, "breach"), (4, 0.05, "pass")])
def test_a_sync_shows_that_the_only_agent_stopped_but_late_rows_are_no_collapse(
    org, traces, hours, left, verdict
):
    end, random = (NOW - START).total_seconds(), Random(0)
    for number in range(4000):
        at = end - random.uniform(0, 9 * 86400)
        if at < end - hours * 3600 or random.random() < left:
            traces.session(at).turn(reply=f"Hello, caller {number}?")
    for name, frame in traces.frames().items():
        org.put(TABLES[name].api_name, frame)
    store = only(*traces.tables)
    assert not store.sync().failed
    assert store.audit("behaviour").verdict == verdict
