"""Ways in which other people's pulls from Salesforce have lost rows, each as a test."""

from types import SimpleNamespace
from urllib.parse import urlencode

import polars as pl
import pytest

from afaudit.errors import ReadInterrupted
from afaudit.settings import Sync
from afaudit.sources.org.data360 import Data360
from tests.fake_org import Fault
from tests.sync.conftest import SESSIONS, ago, count, jobs, only, sessions

HOURLY = [ago(hours=hours) for hours in range(1, 145)]


def is_later_page(request):
    return request.path.endswith("/rows") or "/query/" in request.path


def both(org):
    org.reset({SESSIONS: sessions(*HOURLY), "AsyncApexJob": jobs(*HOURLY)})
    org.page_bytes, org.page_rows = 3000, 50
    return only("sessions", "async_jobs")


def test_short_pages_are_not_the_end_and_the_query_is_submitted_once(org):
    org.put(SESSIONS, sessions(*[ago(hours=1)] * 8245))
    org.page_bytes = 100_000
    store = only("sessions")
    store.sync(since=ago(days=1))
    assert count(store, "sessions") == 8245
    assert sum(SESSIONS in (request.query or "") for request in org.requests) == 1
    assert sum(map(is_later_page, org.requests)) > 3


@pytest.mark.parametrize("kind", ["empty_page", "short_result", "invalid_locator"])
def test_a_result_that_is_cut_short_is_read_again_and_never_counts_as_whole(org, kind):
    store = both(org)
    org.faults = [Fault(kind, lambda request: "Organization" not in (request.query or ""), None)]
    assert len(store.sync(since=ago(days=7)).failed) == 1
    org.faults = [Fault(kind, lambda request: "Organization" not in (request.query or ""))]
    assert store.sync(since=ago(days=7)).failed == []
    assert (count(store, "sessions"), count(store, "async_jobs")) == (144, 144)


def test_more_than_2000_distinct_errors_need_no_aggregate(org):
    errors = pl.format("Error {}", pl.col("Id")).alias("ExtendedStatus")
    org.put("AsyncApexJob", jobs(*[ago(hours=1)] * 2001, status="Failed").with_columns(errors))
    store = only("async_jobs")
    store.sync()
    assert store.sql("select count(distinct error) from sf_async_jobs").item() == 2001


def test_a_record_that_appears_behind_the_watermark_or_changes_is_picked_up(org):
    def messaging(*rows):
        return pl.DataFrame(rows, ["Id", "Status", "CreatedDate", "SystemModstamp"], orient="row")

    first = ("0Mw000000000001EAA", "Waiting", ago(days=20), ago(days=20))
    newest = ("0Mw000000000002EAA", "Ended", ago(hours=1), ago(hours=1))
    org.put("MessagingSession", messaging(first, newest))
    store = only("messaging_sessions")
    store.sync()
    late = ("0Mw000000000003EAA", "Ended", ago(hours=9), ago(hours=9))
    org.put(
        "MessagingSession", messaging((first[0], "Ended", first[2], ago(hours=2)), newest, late)
    )
    store.sync()
    assert (
        store.sql("select status from sf_messaging_sessions")["status"].to_list() == ["Ended"] * 3
    )


def test_pages_of_rows_in_one_second(org):
    org.put("AsyncApexJob", jobs(*[ago(days=1)] * 900))
    org.page_rows = 200
    store = only("async_jobs")
    assert (store.sync().sources[0].rows_read, count(store, "async_jobs")) == (900, 900)


def test_unfinished_jobs_are_read_again_in_short_lists_and_purged_ones_are_kept(org):
    times = [*[ago(days=6)] * 1500, ago(hours=1)]
    org.put("AsyncApexJob", jobs(*times, status="Processing"))
    store = only("async_jobs")
    store.sync()
    org.put("AsyncApexJob", jobs(*times)[1:])
    assert store.sync().failed == []
    statuses = store.sql("select status, count(*) from sf_async_jobs group by all order by all")
    assert statuses.rows() == [("Completed", 1500), ("Processing", 1)]
    assert max(len(urlencode(request.params)) for request in org.requests) < 12_000


def test_too_many_concurrent_requests_is_waited_out(org):
    store = both(org)
    org.faults = [Fault("too_many_concurrent", times=3)]
    assert store.sync().failed == []


@pytest.mark.parametrize("reserve", [0, 0.2])
def test_the_daily_allowance_stops_the_run_and_the_next_goes_on(org, reserve):
    both(org)
    store = only("sessions", "async_jobs", settings=f"api_reserve = {reserve}\nconcurrency = 1")
    org.api_max, org.api_used = 1000, round(1000 * (1 - reserve)) - 5
    stopped = store.sync()
    assert [("daily API calls" in source.detail) for source in stopped.failed] == [True, True]
    assert org.api_used == 1000 * (1 - reserve)
    org.api_used = 0
    assert (store.sync().failed, count(store, "sessions")) == ([], 144)


def test_an_allowance_that_others_have_spent_is_not_retried(org, run):
    both(org)
    org.api_used = org.api_max + 1
    ran = run("sync")
    assert (ran.code, "daily API calls are spent" in ran.err) == (2, True)
    assert sum(request.status == 403 for request in org.requests) == 1


def test_a_timeout_splits_the_window(org):
    store = both(org)
    org.timeout_above_rows = 60
    assert store.sync().failed == []
    assert (count(store, "sessions"), count(store, "async_jobs")) == (144, 144)


def test_a_timeout_that_splitting_cannot_cure_is_a_failure(org):
    store = both(org)
    org.faults = [Fault("query_timeout", lambda request: "Organization" not in request.query, None)]
    assert len(store.sync(since=ago(days=7)).failed) == 2
    assert store.check().verdict == "no_data"


def test_a_token_that_expires_between_pages_is_replaced(org):
    store = both(org)
    org.faults = [Fault("expire_token", is_later_page, 3)]
    assert store.sync().failed == []
    assert (count(store, "sessions"), count(store, "async_jobs")) == (144, 144)


def test_a_permanent_401_stops_quickly(org, run):
    both(org)
    org.faults = [Fault("401", lambda request: "oauth2" not in request.path, None)]
    ran = run("sync")
    assert (ran.code, "rejects the access token" in ran.err, len(org.requests)) == (2, True, 10)


def test_null_as_text_in_date_number_and_id_columns(org):
    nulls = {name: pl.lit("null") for name in ("CompletedDate", "TotalJobItems", "ParentJobId")}
    jobs(ago(days=1)).with_columns(**nulls).write_csv("jobs.csv")
    store = only()
    store.import_files("jobs.csv")
    assert store.sql("select completed_at, batches, parent_id from sf_async_jobs").rows() == [
        (None,) * 3
    ]


def test_a_call_that_hangs_times_out(org, run):
    only("sessions", settings="timeout_seconds = 0.05")
    org.latency_seconds = 0.3
    ran = run("sync")
    assert (ran.code, "ReadTimeout" in ran.err) == (2, True)


def test_more_rows_than_the_row_count_are_not_believed():
    status = {"queryId": "q", "completionStatus": "Finished", "rowCount": 2}
    client = SimpleNamespace(
        settings=Sync(),
        submit=lambda sql, **_: {"status": status, "data": [[1]]},
        get=lambda path, **_: {"data": [[2], [3]]},
    )
    with pytest.raises(ReadInterrupted, match="3 of 2 rows"):
        Data360(client).rows("select")
