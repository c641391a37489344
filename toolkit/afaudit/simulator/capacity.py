"""The simulated org's async jobs, daily allowances and Apex logs."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Scenario

JOBS = (("NightlyRollup", "BatchApex"), ("SendReceipt", "Queueable"), ("SyncContact", "Future"))
ERRORS = ("First error: Too many SOQL queries: 201", "First error: UNABLE_TO_LOCK_ROW")


def write_capacity(rows: Rows, scenario: Scenario) -> None:
    _jobs(rows, scenario)
    _allowances(rows, scenario)
    _apex_logs(rows, scenario)


def _job(
    rows: Rows, name: str, type_: str, at: float, seconds: float | None, error: str | None = None
) -> None:
    batches = str(rows.random.randint(1, 20) if type_ == "BatchApex" else 0)
    # A batch job with failed batches still ends as Completed.
    status = "Failed" if error and type_ != "BatchApex" else "Completed"
    rows.add_record(
        "async_jobs",
        "707",
        class_name=name,
        type=type_,
        status=status if seconds else "Processing",
        error=error,
        errors="1" if error else "0",
        batches=batches,
        batches_processed=batches,
        created_at=at,
        completed_at=seconds and at + seconds,
    )


def _jobs(rows: Rows, scenario: Scenario) -> None:
    random, defects = rows.random, scenario.defects
    for _ in range(scenario.days * 48):
        (name, type_), at = random.choice(JOBS), random.uniform(scenario.start, scenario.end - 7200)
        failure_rate = 0.4 if name == "NightlyRollup" and "failing_jobs" in defects else 0.002
        error = random.choice(ERRORS) if random.random() < failure_rate else None
        _job(rows, name, type_, at, random.uniform(1, 120), error)
    at = scenario.end - 86400
    if "stuck_job" in defects:
        _job(rows, "ArchiveCases", "BatchApex", at, None)
    if "full_flex_queue" in defects:
        for place in range(100):
            _job(rows, "ScoreLead", "BatchApex", at + place, 200 + 30 * place)
    if "poller" in defects:
        for place in range(300):
            _job(rows, "CheckInbox", "Queueable", at + 60 * place + random.random(), 1)
    if "runaway_chain" in defects:
        for _ in range(400):
            _job(rows, "RetryForever", "Queueable", at, seconds := random.uniform(1, 9))
            at += seconds


def _allowances(rows: Rows, scenario: Scenario) -> None:
    for at in range(int(scenario.start), int(scenario.end), 6 * 3600):
        growth = scenario.progress(at) * 0.7 if "api_exhaustion" in scenario.defects else 0
        for name, most, share in (
            ("DailyAsyncApexExecutions", 250_000, 0.02),
            ("DailyApiRequests", 100_000, 0.25 + growth),
            ("DailyDeliveredPlatformEvents", 25_000, 0.1),
        ):
            left = round(most * (1 - share - rows.random.uniform(0, 0.02)))
            rows.add("limits", name=name, maximum=str(most), remaining=str(left), observed_at=at)


def _apex_logs(rows: Rows, scenario: Scenario) -> None:
    random, at = rows.random, scenario.end - 86400
    exceptions = [("NullPointerException", "Attempt to de-reference a null object", at)]
    for fault in scenario.faults:
        if fault.kind == "governor_limit":
            for minute in range(0, 50, 10):
                moment = fault.started_at.timestamp() + 60 * minute
                exceptions.append(("LimitException", "Apex CPU time limit exceeded", moment))
    for type_, message, moment in exceptions:
        rows.add(
            "apex_exceptions",
            request_id=rows.uuid(),
            type=f"System.{type_}",
            message=message,
            stack_trace="Class.Sum.add: line 9, column 1\nClass.LookUpOrders.run: line 4, column 1",
            occurred_at=moment,
        )
    for entry_point in ("LookUpOrders.run", "LookUpInvoices.run"):
        is_tight = entry_point == "LookUpOrders.run" and "tight_headroom" in scenario.defects
        log = {
            "log": rows.uuid(),
            "entry_point": entry_point,
            "namespace": "default",
            "observed_at": at,
        }
        for name, most in (("SOQL queries", 100), ("query rows", 50_000), ("CPU time", 10_000)):
            share = 0.93 if is_tight and name == "CPU time" else random.uniform(0.05, 0.5)
            used = str(round(most * share))
            rows.add(
                "log_limits", name=name, used=used, maximum=str(most), is_truncated="false", **log
            )
