from datetime import UTC, datetime

from tests.traces import DAY, HOUR, START

NAMED = '[events.subscribers]\nOrder__e = ["Ship"]\n'
NOW = (datetime.now(UTC) - START).total_seconds()


def log(traces, at, role, event, subscriber=None, **fields):
    values = {"EventUuid": event, "EventType": "Order__e", "Role": role, "Subscriber": subscriber}
    values |= {"OccurredAt": at} | fields
    return traces.record("events", "a01", **{f"{key}__c": value for key, value in values.items()})


def deliver(traces, at, event, *, lag=1, **fields):
    log(traces, at, "Published", event)
    return log(traces, at + lag, "Received", event, "Ship", **fields)


def test_jumps_in_replay_ids_are_no_gaps_and_only_named_subscribers_can_pass(traces, load):
    for number, replay_id in enumerate((10, 5000, 7)):
        deliver(traces, number * HOUR, f"e{number}", lag=1000 if number else 1, ReplayId=replay_id)
    log(traces, 2 * HOUR + 200, "Published", "too recent to be missing")
    inferred, named = load(traces).audit("events"), load(traces, NAMED).audit("events")
    assert [(one.indicator("replay_gaps").value, one.verdict) for one in (inferred, named)] == [
        (0, "inconclusive"),
        (0, "pass"),
    ]
    assert any('`"Order__e" = ["Ship"]`' in finding.remedy for finding in inferred.findings)
    assert named.indicator("late_deliveries").value == 2
    never_ran = load(traces, NAMED.replace('"Ship"', '"Ship", "Bill"')).audit("events")
    assert never_ran.indicator("replay_gaps").value == 3


def test_a_gap_is_replayable_for_72_hours_from_the_last_id_before_it(traces, load):
    log(traces, NOW - 4 * DAY, "Published", "lost")
    deliver(traces, NOW - 3 * HOUR, "before", ReplayId="41")
    log(traces, NOW - 2.5 * HOUR, "Published", "missed")
    deliver(traces, NOW - HOUR, "after", ReplayId="97")
    gaps = load(traces, NAMED).audit("events").tables["gaps"]
    assert gaps["replayable", "lost", "hours_left", "resume_after"].rows() == [(1, 1, 69, "41")]


def test_with_receipts_alone_gaps_are_inconclusive_and_long_silences_are_listed(traces, load):
    for at, event, attempt in ((0, "a", 1), (5, "a", 1), (35, "a", 2), (4 * DAY, "b", 1)):
        log(traces, at, "Received", event, "Ship", Attempt=attempt)
    result = load(traces, NAMED).audit("events")
    assert (result.verdict, result.indicator("replay_gaps").value) == ("inconclusive", None)
    assert (
        result.indicator("duplicate_deliveries").value,
        len(result.tables["long_silences"]),
    ) == (
        1,
        1,
    )


def test_the_bus_is_proof_of_what_was_published_and_of_what_was_not(traces, load):
    deliver(traces, 0, "logged and seen")
    log(traces, HOUR, "Published", "never on the bus")
    deliver(traces, 4 * HOUR, "after the capture")
    for event in ("logged and seen", "only on the bus"):
        traces.record(
            "bus", EventUuid=event, EventType="Order__e", ReplayIdHex="00", PublishedAt=60
        )
    span = {"WholeSince": "2026-11-01T00:00:00Z", "WholeUntil": "2026-11-02T03:00:00Z"}
    traces.record(
        "captures", EventType="Order__e", CheckpointHex="00", EndedBy="cap", ObservedAt=0, **span
    )
    result = load(traces, NAMED).audit("events")
    assert result.indicator("replay_gaps").value == 2
    assert result.tables["bus_checks"]["example_events"].to_list() == [["never on the bus"]]


def test_retries_are_held_against_their_schedule(traces, load):
    for request, attempts in {
        "on time": ((0, "Failed"), (30, "Failed"), (150, "Succeeded")),
        "hasty": ((0, "Failed"), (1, "Succeeded")),
        "dead": ((0, "Failed"), (900, "Failed"), (901, "DeadLetter")),
        "vanished": ((0, "Failed"),),
        "still due": ((DAY, "Failed"),),
    }.items():
        for attempt, (at, status) in enumerate(attempts, start=1):
            deliver(
                traces,
                at,
                f"{request} {attempt}",
                CorrelationId=request,
                Attempt=attempt,
                Status=status,
            )
    retries = load(traces).audit("events").tables["retries"]
    columns = ("requests", "retries", "too_early", "too_late", "dead_letters", "vanished")
    assert retries[columns].rows() == [(5, 4, 1, 1, 1, 1)]


def test_workflows_complete_stall_resume_and_can_be_shown(traces, load, run):
    for workflow, steps in {
        "whole": ((0, "pay", "Succeeded"), (9, "pay", "Succeeded"), (10, "ship", "Completed")),
        "stalled": ((0, "pay", "Succeeded"), (10, "ship", "Failed")),
        "resumed": ((0, "pay", "Succeeded"), (5 * HOUR, "ship", "Completed")),
    }.items():
        for at, step, status in steps:
            deliver(
                traces, at, f"{workflow} {at}", CorrelationId=workflow, Step=step, Status=status
            )
    store = load(traces)
    tables = store.audit("events").tables
    assert tables["workflows"].drop("example_workflows", "waiting_for").rows() == [
        ("stalled", "pay", 1, 0),
        ("completed", "ship", 2, 1),
    ]
    assert tables["repeated_steps"].drop("last_at").rows() == [("pay", 1, ["whole"])]
    assert "step ship  [Failed]" in run("show", "stalled", "--store", store.path).out
    for row in traces.tables["events"]:
        row["Status__c"] = row.get("Status__c") and row["Status__c"].replace(
            "Succeeded", "Completed"
        )
    assert load(traces).audit("events").indicator("stalled_workflows").verdict == "inconclusive"


def test_what_the_log_does_not_say_is_no_pass(traces, load):
    for at, status in enumerate(["Failed"] * 7 + ["Succeeded", "Pondering"]):
        deliver(traces, at * HOUR, f"e{at}", CorrelationId="one", Status=status)
    result = load(traces, NAMED + 'Refund__e = ["Bill"]').audit("events")
    names = ("replay_gaps", "vanished_requests", "over_retry_limit")
    assert [result.indicator(name).verdict for name in names] == [
        "inconclusive",
        "inconclusive",
        "breach",
    ]
