import os
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import duckdb
import polars as pl
import pytest

import afaudit
from afaudit.errors import WrongOrg
from afaudit.tables import TABLES
from tests.conftest import KILLS, figures
from tests.fake_org import Fault
from tests.sync.conftest import NOW, SESSIONS, STEPS, ago, count, jobs, only, sessions, simulated
from tests.traces import Traces

TRACES = ("sessions", "participants", "interactions", "messages", "steps", "agent_work")


def rows(store, sources=TABLES):
    return {
        name: store.sql_rows(f"select * exclude (row_hash, load_id) from sf_{name} order by key")
        for name in sources
        if not TABLES[name].is_snapshot
    }


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    for name, frame in simulated().items():
        frame.write_parquet(folder / f"{name}.parquet")
    store = afaudit.open(folder / "store.duckdb")
    store.import_files(*folder.glob("*.parquet"))
    return store


def test_through_random_failures_a_sync_gives_what_an_import_does(org, imported, run):
    org.reset(simulated())
    org.page_bytes, org.page_rows, org.running_polls = 150_000, 200, 1
    org.fail_at_random(0.2, seed=1)
    store = only()
    ran = run("sync")
    assert ran.code == 0, ran.err
    assert rows(store) == rows(imported)
    assert figures(store) == figures(imported)
    assert len(figures(store)[0]["audits"]["reliability"]["tables"]["incidents"]) == 1
    assert "API calls made" in ran.out
    assert {429, 503, 502, 401, None} <= {request.status for request in org.requests}
    assert 1 < org.max_concurrent <= 5
    assert {
        request.path.rpartition("/")[2] for request in org.requests if request.method != "GET"
    } == {
        "token",
        "query-sql",
    }


# Forks for each sync, so that the kills land in the sync and not in Python's start-up.
KILLER = """
import os, random, signal, sys, time
import afaudit.sync.run, simple_salesforce.login
random.seed(0)
kills, longest = 0, 1.0
for _ in range(200):
    child = os.fork()
    if child == 0:
        afaudit.open().sync(progress=lambda source, done, rows: rows and open("begun", "w"))
        os._exit(0)
    time.sleep(random.uniform(0.05, longest))
    os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    assert status in (0, signal.SIGKILL), status
    kills += status == signal.SIGKILL
    if not os.path.exists("begun"):
        longest *= 1.1  # A busy machine needs longer to load its first rows.
    elif kills >= int(sys.argv[1]):
        sys.exit(0)
sys.exit("The syncs finished before they could be killed.")
"""


def test_after_many_kills_the_next_sync_ends_with_exactly_the_orgs_rows(org, imported, tmp_path):
    org.reset(simulated())
    org.page_bytes, org.page_rows = 150_000, 200
    org.fail_at_random(0.2, seed=2)
    sources = (*TRACES, "messaging_sessions", "async_jobs")
    store = only(*sources)
    subprocess.run(
        [sys.executable, "-c", KILLER, KILLS],
        check=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    )
    assert any(count(store, name) for name in sources)
    assert store.sync().failed == []
    assert rows(store, sources) == rows(imported, sources)
    assert store.sql("from conversations order by all").equals(
        imported.sql("from conversations order by all")
    )


def test_a_second_sync_reads_only_the_trailing_window_and_finds_late_rows(org):
    old = sessions(*(ago(hours=hours) for hours in range(1, 240)))
    org.put(SESSIONS, old)
    store = only("sessions")
    store.sync()
    (again,) = store.sync().sources
    assert (again.rows_read, again.rows_added) == (73, 0)
    org.put(SESSIONS, pl.concat([old, sessions(ago(hours=70), ago(hours=100), prefix="late")]))
    assert store.sync().sources[0].rows_added == 1
    assert store.sync(since=NOW - timedelta(days=5)).sources[0].rows_added == 1


def test_the_trailing_window_reaches_back_to_where_ingestion_stalled(org):
    org.put(SESSIONS, sessions(ago(days=9)))
    store = only("sessions")
    store.sync()
    org.put(SESSIONS, sessions(ago(days=9), ago(days=8), ago(days=1)))
    assert store.sync().sources[0].rows_added == 2


def test_rows_with_no_time_or_a_wrong_one_are_not_missed(org):
    org.put(SESSIONS, sessions(None, "1970-01-01T00:00:00.000Z", ago(days=400), ago(hours=-3)))
    store = only("sessions")
    store.sync()
    assert count(store, "sessions") == 4
    assert sum(request.method == "POST" for request in org.requests) < 12


def test_a_notebook_can_read_while_a_sync_downloads(org):
    org.reset(simulated())
    org.latency_seconds = 0.05
    store = only("sessions", "steps")
    duckdb.connect("afaudit.duckdb").close()
    sync = subprocess.Popen([sys.executable, "-m", "afaudit", "sync"], stdout=subprocess.DEVNULL)
    seen = set()
    while sync.poll() is None:
        seen.add(count(store, "steps"))
        time.sleep(0.05)
    assert (sync.returncode, len(seen) >= 2) == (0, True)


def test_a_failed_source_stops_no_other_and_is_never_a_pass(org, run):
    org.reset(simulated())
    store = only(*TRACES, settings="[reliability]\nsuccess_target = 0.5")
    org.faults = [Fault("503", lambda request: "InteractionMessage" in (request.query or ""), None)]
    ran = run("sync")
    assert (ran.code, "AiAgentInteractionMessage:" in ran.err) == (2, True)
    assert count(store, "steps") > 1000
    result = store.audit("reliability")
    assert (result.verdict, result.findings[0].title) == (
        "no_data",
        "The data is out of date, so there is no verdict",
    )
    dated = store.audit("reliability", until=NOW)
    assert dated.verdict == "inconclusive"
    assert dated.tables["holes"]["reason"].to_list() == ["not synced: AiAgentInteractionMessage"]
    org.faults = []
    assert (run("sync").code, store.audit("reliability").verdict) == (0, "pass")
    assert "Synced from the org" in run("check").out

    with duckdb.connect(store.path) as connection:
        connection.sql("update source_runs set ran_at = ran_at - interval 27 hours")
    assert (run("check").code, store.audit("reliability", until=ago(days=2)).verdict) == (3, "pass")


def test_a_span_that_no_sync_read_is_a_hole_until_one_does(org):
    org.reset(simulated())
    store = only(*TRACES, settings="[reliability]\nsuccess_target = 0.5")
    for name, frame in simulated().items():
        if name.startswith("ssot__") and "Tag" not in name:
            time = pl.col("^ssot__(Start|MessageSent)Timestamp__c$")
            frame.filter(time < ago(days=6)).write_parquet(f"{name}.parquet")
    store.import_files(*Path().glob("*.parquet"))
    store.sync(since=ago(days=4))
    result = store.audit("reliability")
    assert result.verdict == "inconclusive"
    assert any(finding.title.startswith("The data has a hole of 4") for finding in result.findings)
    assert result.tables["silences"].is_empty()
    store.sync(since=ago(days=11))
    assert store.audit("reliability").verdict == "pass"


@pytest.mark.parametrize(
    ("name", "space", "rename", "has_catalog"),
    [
        ("ssot__AIAgentSession__dlm", "default", str, True),
        ("ssot__AIAgentSession__dlm", "default", str, False),
        ("std__AiAgentSessionDmo__dlm", "default", lambda name: name.replace("ssot", "std"), True),
        ("AiAgentSession__dll", "default", lambda name: name[6].lower() + name[7:], True),
        ("emea__AiAgentSession__dlm", "emea", lambda name: name.replace("ssot", "emea"), True),
        ("emea_AiAgentSession__dlm", "emea", str, True),
    ],
)
def test_tables_are_found_under_any_spelling_and_data_space(org, name, space, rename, has_catalog):
    org.put(name, sessions(ago(days=1)).rename(rename), data_space=space)
    org.has_catalog = has_catalog
    store = only("sessions")
    assert store.sync().failed == []
    assert store.sql("select channel from conversations").item() == "Web"


def test_an_empty_table_gives_way_to_its_filled_twin(org):
    org.put(SESSIONS, sessions(ago(days=1)).clear())
    org.put("AiAgentSession__dll", sessions(ago(days=1)))
    assert only("sessions").sync().sources[0].rows_added == 1


def test_the_standard_trust_tables_fill_the_same_columns_as_the_legacy_ones(org):
    row = {
        "Id__c": "r",
        "FeatureSessionIdentifier__c": '"s"',
        "PromptTokenCount__c": "3.000",
        "CreatedDate__c": ago(days=1),
    }
    org.put("GenAiGatewayRequest_std__dlm", pl.DataFrame([row]))
    store = only("gateway_requests")
    store.sync()
    assert store.sql("select id, session_id, prompt_tokens from sf_gateway_requests").row(0) == (
        "r",
        "s",
        3,
    )


@pytest.mark.parametrize("always_escape", [False, True])
def test_text_arrives_as_it_was_typed(org, always_escape):
    traces = Traces()
    traces.session().turn(text='Zoë & "the twins" <3 &amp; \\')
    org.put("ssot__AiAgentInteractionMessage__dlm", traces.frames()["messages"])
    org.always_escape = always_escape
    store = only("messages")
    store.sync()
    assert (
        store.sql("select content from messages where sender = 'user'").item()
        == 'Zoë & "the twins" <3 &amp; \\'
    )


def test_snapshots_and_event_logs(org):
    header = '"TIMESTAMP_DERIVED","REQUEST_ID","EXCEPTION_TYPE","EXCEPTION_MESSAGE"\n'
    line = f'"{ago(hours=30)}","4a","""System.LimitException""","Apex CPU\ntime"\n'
    org.reset(
        {
            "FlexQueueItem": pl.DataFrame(
                {
                    "AsyncApexJobId": ["707000000000001AAA"],
                    "JobPosition": "0",
                    "JobType": "BatchApex",
                }
            ),
            "EventBusSubscriber": pl.DataFrame(
                {"Name": ["Trigger"], "Topic": "A__e", "Status": "Error"}
            ),
            "EventLogFile": pl.DataFrame(
                {
                    "Id": ["0AT000000000001AAA", "0AT000000000002AAA"],
                    "EventType": "ApexUnexpectedException",
                    "CreatedDate": [ago(hours=20), ago(hours=2)],
                    "LogFile": [header + line, header + line + line.replace("4a", "4b")],
                }
            ),
        }
    )
    org.faults = [
        Fault(kind, lambda request: request.path.endswith("LogFile"))
        for kind in ("html_200", "drop_body")
    ]
    store = only("flex_queue", "subscribers", "limits", "apex_exceptions", "apex_executions")
    assert {source.status for source in store.sync().sources} == {"ok"}
    org.requests.clear()
    store.sync()
    assert not any(request.path.endswith("/LogFile") for request in org.requests)
    assert [count(store, name) for name in ("flex_queue", "subscribers", "limits")] == [
        2,
        2,
        2 * len(org.limits),
    ]
    assert store.sql(
        "select request_id, type, message from sf_apex_exceptions order by 1"
    ).rows() == [(id, "System.LimitException", "Apex CPU\ntime") for id in ("4a", "4b")]


def test_a_log_under_the_customers_own_names_is_synced_and_imported(org, run):
    mine = pl.DataFrame(
        {"Id": ["a00000000000001AAA"], "Api__c": "LLM", "State__c": "Open", "At__c": ago(days=1)}
    )
    mapping = """
        [logs.breaker]
        object = "Mine__c"
        fields = {Service__c = "Api__c", OccurredAt__c = "At__c"}
    """
    store = only("breaker_log", settings=mapping)
    assert run("sync").code == 2
    org.put("Mine__c", mine)
    assert run("sync").code == 0
    mine.with_columns(Id=pl.lit("a00000000000002AAA")).write_csv("mine.csv")
    store.import_files("mine.csv")
    assert store.sql("select service, state from sf_breaker_log").rows() == [("LLM", "OPEN")] * 2


def test_an_org_without_data_360_still_gives_its_jobs(org, run):
    org.put("AsyncApexJob", jobs(ago(days=1)))
    org.has_data_360 = False
    store = only()
    ran = run("sync")
    assert (ran.code, "turn on Agentforce" in ran.err, count(store, "async_jobs")) == (2, True, 1)


def test_another_orgs_store_is_refused_before_any_query(org):
    store = only("sessions")
    store.sync()
    org.org_id = "00D000000000002AAA"
    org.requests.clear()
    with pytest.raises(WrongOrg):
        store.sync()
    assert not any("query-sql" in request.path for request in org.requests)


def test_a_dry_run_sends_nothing_and_writes_nothing(org, run):
    only()
    ran = run("sync", "--dry-run", "--since", "2026-11-02")
    assert f'"{STEPS}" where ("ssot__StartTimestamp__c" >= \'2026-11-02T00:00:00.000Z' in ran.out
    assert "FROM AsyncApexJob WHERE CreatedDate >= 2026-11-02T00:00:00Z" in ran.out
    assert (ran.code, org.requests, Path("afaudit.duckdb").exists()) == (0, [], False)


def test_doctor_counts_each_source_and_says_what_would_fix_it(org, run):
    org.reset(simulated())
    org.put("AsyncApexJob", jobs(ago(days=5)))
    org.put("AgentWork", simulated()["AgentWork"].drop("BotId"))
    org.forbidden = {"MessagingSession"}
    only()
    ran = run("doctor", "--json")
    found = {source["source"]: source for source in ran.json()["sources"]}
    assert (ran.code, found["AiAgentSession"]["rows"]) == (0, len(simulated()[SESSIONS]))
    assert [
        found[name]["status"] for name in ("AiAgentSession", "AsyncApexJob", "MessagingSession")
    ] == [
        "ok",
        "stale",
        "unavailable",
    ]
    assert "without BotId" in found["AgentWork"]["remedy"]
    assert "Audit and Feedback" in found["GenAIGtwyObjRecord"]["remedy"]
    for private in (org.org_id[:15], "127.0.0.1", simulated()[SESSIONS][0, 0]):
        assert private not in ran.out
    org.drop(STEPS)
    ran = run("doctor")
    assert (ran.code, "Session Tracing" in " ".join(ran.out.split())) == (2, True)
    assert not Path("afaudit.duckdb").exists()
