"""Retry queues, and workflows that go from checkpoint to checkpoint."""

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.core.result import Severity, worst_few
from afaudit.audits.events import measures
from afaudit.settings.targets import Events
from afaudit.words import count, duration

BACK_OFF = "Schedule each retry for {schedule} after the last failure, with some jitter."
# By the column that counts it: how grave it is, what happened, and what to change.
RETRY_FAULTS: dict[str, tuple[Severity, str, str]] = {
    "vanished": (
        "high",
        "{requests} vanished, with neither success nor dead letter",
        "Enqueue the retry in the transaction that logs the failure, and sweep for those left "
        "behind.",
    ),
    "over_retry_limit": (
        "high",
        "{requests} had over {most} retries",
        "After {most} retries, move the request to the dead-letter queue.",
    ),
    "too_early": ("medium", "{retries} came before their time", BACK_OFF),
    "too_late": ("low", "{retries} came long after their time", BACK_OFF),
    "dead_letters": (
        "medium",
        "{requests} ended in the dead-letter queue",
        "Fix the cause, submit them again, and alert someone on each new one.",
    ),
}


MEASURES = {
    "vanished": measures.VANISHED_REQUESTS,
    "over_retry_limit": measures.OVER_RETRY_LIMIT,
    "dead_letters": measures.DEAD_LETTERS,
}


def retries(inquiry: Inquiry[Events]) -> Outputs:
    settings, rows = inquiry.settings, inquiry.table("retries")
    among = inquiry.total("retries", "with_outcome")
    doubt = (
        "some statuses are not understood"
        if inquiry.total("retries", "with_unknown_status")
        else None
    )
    yield measures.VANISHED_REQUESTS.faults(inquiry.total("retries", "vanished"), among).doubted(
        doubt
    )
    yield measures.OVER_RETRY_LIMIT.faults(inquiry.total("retries", "over_retry_limit"), among)
    yield measures.DEAD_LETTERS.of(inquiry.total("retries", "dead_letters"))
    words = {
        "most": settings.most_retries,
        "schedule": ", ".join(map(duration, settings.backoff_seconds)),
    }
    for column, (severity, what, remedy) in RETRY_FAULTS.items():
        for row in worst_few(rows, column):
            words["requests"] = count(row[column], "request")
            words["retries"] = "1 retry" if row[column] == 1 else f"{row[column]:,} retries"
            yield Finding(
                severity,
                f"{row['subscriber']}: {what.format_map(words)}",
                f"It had {count(row['requests'], 'request')} of {row['event_type']}, with "
                f"{row['retries']:,} retries. Its worst is {row['example_requests'][0]}.",
                remedy.format_map(words),
                cause=None
                if severity == "low"
                else Cause(
                    f"{column} {row['event_type']} {row['subscriber']}",
                    about(MEASURES[column]) if column in MEASURES else None,
                    action=row["subscriber"],
                    events=row[column],
                    explains=(f"fault of {row['subscriber']}",) if column == "vanished" else (),
                    symptom_of=(f"gaps {row['subscriber']}",)
                    if column == "vanished" and 2 * row["retries_missed"] > row[column]
                    else (),
                ),
            )


def workflows(inquiry: Inquiry[Events]) -> Outputs:
    rows, repeated = inquiry.table("workflows"), inquiry.table("repeated_steps")
    among = inquiry.total("workflows", "workflows")
    stalled = [row for row in rows if row["state"] == "stalled"]
    if not among or inquiry.row("workflow_ends")["is_clear"]:
        yield measures.STALLED_WORKFLOWS.faults(sum(row["workflows"] for row in stalled), among)
    else:
        stalled, note = [], "name the last steps under `final_steps`"
        yield measures.STALLED_WORKFLOWS.faults(0, 0).unsettled(note)
        yield f"The log does not say where a workflow ends: {note}."
    yield measures.REPEATED_STEPS.faults(inquiry.total("repeated_steps", "workflows"), among)
    for row in worst_few(stalled, "workflows"):
        yield Finding(
            "high",
            f"{count(row['workflows'], 'workflow')} stalled after the checkpoint "
            f"{row['checkpoint']}",
            f"One is {row['example_workflows'][0]}.",
            "Open it with `afaudit show`. Have a scheduled job resume workflows from their "
            "checkpoint.",
            cause=Cause(
                f"stalled {row['checkpoint']}",
                about(measures.STALLED_WORKFLOWS),
                action=row["waiting_for"],
                events=row["workflows"],
                symptom_of=(f"fault of {row['waiting_for']}",) if row["waiting_for"] else (),
            ),
        )
    for row in worst_few(repeated, "workflows"):
        yield Finding(
            "high",
            f"The step {row['step']} ran twice in {count(row['workflows'], 'workflow')}",
            f"One is {row['example_workflows'][0]}.",
            "Have the step check its checkpoint first, under a unique key of correlation id and "
            "step.",
            cause=Cause(
                f"repeated {row['step']}",
                about(measures.REPEATED_STEPS),
                events=row["workflows"],
                last_at=row["last_at"],
            ),
        )
