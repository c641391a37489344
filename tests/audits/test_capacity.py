from tests.traces import DAY, HOUR, action, moment


def job(traces, at, status="Completed", type="Queueable", *, took=10, errors=0, **others):
    is_finished = status in ("Completed", "Failed", "Aborted")
    return traces.record(
        "jobs",
        "707",
        **{"ApexClass.Name": "Rollup", "JobType": type, "Status": status, "NumberOfErrors": errors},
        **{"CreatedDate": at, "CompletedDate": at + took if is_finished else None, **others},
    )


def test_which_jobs_count_and_why_they_failed(traces, load):
    job(traces, 0)
    job(
        traces,
        1,
        type="BatchApex",
        errors=2,
        ExtendedStatus="First error: Apex heap size too large",
    )
    job(traces, 2, "Aborted")
    job(traces, 3, "Failed", "BatchApexWorker")
    job(traces, 4, "Failed", "TestRequest")
    job(traces, 5, "Queued", "ScheduledApex")
    job(traces, 6, "Processing")
    job(traces, DAY, "Queued")
    result = load(traces).audit("capacity")
    success = result.indicator("async_job_success")
    assert (success.numerator, success.denominator, result.indicator("stuck_jobs").value) == (
        1,
        3,
        1,
    )
    assert result.tables["job_failures"]["cause"].to_list() == ["Aborted", "Apex heap limit"]


def test_batches_without_their_error_column_cannot_pass(traces, load):
    for number in range(40):
        job(traces, number * 60, type="BatchApex", JobItemsProcessed=1)
    assert load(traces).audit("capacity").verdict == "pass"
    for row in traces.tables["jobs"]:
        del row["NumberOfErrors"]
    assert load(traces).audit("capacity").verdict == "inconclusive"


def test_the_rolling_day_uses_the_orgs_ceiling_and_a_trend_gives_a_deadline(traces, load):
    for at in (0, 10 * HOUR, 30 * HOUR):
        job(traces, at, type="BatchApex", JobItemsProcessed=398)
    for hour in range(4):
        snapshot = {"Max": 1000, "ObservedAt": (26 + hour) * HOUR}
        traces.record("limits", Name="DailyAsyncApexExecutions", Remaining=900, **snapshot)
        traces.record("limits", Name="DailyApiRequests", Remaining=800 - 100 * hour, **snapshot)
    result = load(traces).audit("capacity")
    use = result.indicator("async_allowance_use")
    assert (use.value, use.verdict) == (0.8, "pass")
    (api,) = result.tables["allowances"].filter(name="DailyApiRequests").to_dicts()
    assert api["runs_out_at"] == moment(34 * HOUR)
    assert [finding.severity for finding in result.findings] == ["high", "medium"]


def test_batch_jobs_open_beyond_five_must_have_been_waiting(traces, load):
    for number in range(95):
        job(traces, number, type="BatchApex", took=HOUR)
    queue = load(traces).audit("capacity").indicator("flex_queue_use")
    assert (queue.value, queue.verdict) == (0.9, "breach")


def test_breaches_name_their_entry_point_and_where_the_work_should_go(traces, load):
    traces.session(60).turn(action("find_cases", fails="Too many query rows: 50001"))
    traces.record(
        "exceptions",
        REQUEST_ID="a",
        TIMESTAMP_DERIVED=0,
        EXCEPTION_TYPE="System.LimitException",
        EXCEPTION_CATEGORY="LimitException: Queries",
        STACK_TRACE="Class.Inner.load: line 3, column 1\nTrigger.OnCase: line 2, column 1",
    )
    result = load(traces).audit("capacity")
    assert result.tables["limit_breaches"]["entry_point", "limit_name"].rows() == [
        ("OnCase", "SOQL query limit"),
        ("find_cases", "Query row limit"),
    ]
    assert result.verdict == "breach"
    assert "find_cases to Batch Apex" in result.findings[1].remedy


def test_a_log_of_other_days_says_nothing_of_the_window(traces, load):
    job(traces, 0).record(
        "exceptions", REQUEST_ID="a", TIMESTAMP_DERIVED=9 * DAY, EXCEPTION_TYPE="x"
    )
    store = load(traces)
    verdicts = [
        store.audit("capacity", until=until).indicator("governor_breaches").verdict
        for until in ("2026-11-03", None)
    ]
    assert verdicts == ["no_data", "pass"]
