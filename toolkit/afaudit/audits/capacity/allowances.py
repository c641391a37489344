"""The org's daily allowances: how much is used, by what, and when it runs out."""

from datetime import timedelta

from afaudit.audits.capacity import measures
from afaudit.audits.capacity.pressure import severity, use
from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.core.result import worst_few
from afaudit.database import Row
from afaudit.words import between, count, duration, percent, when

ASYNC = "DailyAsyncApexExecutions"
RUNAWAY_CHAIN = 100
FEWER_JOBS = "Have the top classes in the table of spenders take many records a job."
FEWER_CALLS = "Find the busiest client in Setup's usage reports, and have it batch or filter."


def examine(inquiry: Inquiry[Capacity]) -> Outputs:
    inquiry.table("async_use")
    rows = inquiry.table("allowances")
    spenders = inquiry.table("spenders")
    # Jobs can be missing and snapshots can miss the peak, so the higher of the two is nearer.
    peaks = {row["name"]: row for row in reversed(rows)}
    if ASYNC in peaks or not peaks:
        peak = use(
            inquiry, measures.ASYNC_ALLOWANCE_USE, peaks[ASYNC]["peak_share"] if peaks else None
        )
        is_reported = any((row["name"], row["measured_by"]) == (ASYNC, "the org") for row in rows)
        is_blind = not is_reported and inquiry.row("job_state")["lacks_batches"]
        peak = peak.doubted("batch jobs came without JobItemsProcessed", is_blind)
        yield peak if is_reported else peak.reading("async_jobs")
    for name, row in sorted(peaks.items()):
        if name != ASYNC:
            yield use(inquiry, measures.ALLOWANCE_USE, row["peak_share"], name)
        soonest = min(
            (other for other in rows if other["name"] == name and other["runs_out_at"]),
            key=lambda other: other["runs_out_at"],
            default=None,
        )
        yield from _pressure(inquiry, row, soonest, spenders)
    if reported := [row["last_at"] for row in rows if row["measured_by"] == "the org"]:
        yield f"The org's limits were last read at {when(max(reported), inquiry.scope.zone)}."
    if any("assumed" in row["measured_by"] for row in rows):
        yield (
            "The org's own async allowance is not loaded, so `daily_async_limit` stands in. Use is "
            "estimated from the jobs."
        )
    suspects = [
        row
        for row in spenders
        if row["longest_chain"] >= RUNAWAY_CHAIN or row["polls_every_seconds"]
    ]
    for row in worst_few(suspects, "executions"):
        spent = f"It spent {count(row['executions'], 'execution')} in the window."
        if row["longest_chain"] >= RUNAWAY_CHAIN:
            yield Finding(
                "high",
                f"{row['class_name']} keeps enqueuing itself",
                f"{row['longest_chain']:,} jobs in a row were each created as the last ended. "
                f"{spent}",
                "Stop the chain when no work is left, and set MaximumQueueableStackDepth.",
                cause=Cause(
                    f"runaway {row['class_name']}",
                    action=row["class_name"],
                    events=row["executions"],
                    explains=(f"spender {row['class_name']}",),
                ),
            )
        else:
            yield Finding(
                "medium",
                f"{row['class_name']} polls every {duration(row['polls_every_seconds'])}",
                spent,
                "Have a platform event start the work, or poll less often when there is none.",
                cause=Cause(
                    f"poller {row['class_name']}",
                    action=row["class_name"],
                    events=row["executions"],
                    explains=(f"spender {row['class_name']}",),
                ),
            )


def _pressure(
    inquiry: Inquiry[Capacity], peak: Row, soonest: Row | None, spenders: list[Row]
) -> Outputs:
    name, zone = peak["name"], inquiry.scope.zone
    remedy = FEWER_JOBS if name == ASYNC else FEWER_CALLS
    top = "".join(
        f" {row['class_name']} spends {percent(row['executions_share'])} of it."
        for row in spenders[:1]
        if name == ASYNC and row["executions"]
    )
    spenders_of_most = tuple(
        f"spender {row['class_name']}"
        for row in spenders[:1]
        if name == ASYNC and (row["executions_share"] or 0) > 0.5
    )
    indicator = (
        about(measures.ASYNC_ALLOWANCE_USE)
        if name == ASYNC
        else about(measures.ALLOWANCE_USE, topic=name)
    )
    if level := severity(inquiry, peak["peak_share"]):
        yield Finding(
            level,
            f"{name} reached {percent(peak['peak_share'])} of its allowance",
            f"The peak was at {when(peak['peak_at'], zone)}; {peak['allowed']:,} are allowed.{top}",
            remedy,
            cause=Cause(
                f"allowance {name}", indicator, last_at=peak["peak_at"], symptom_of=spenders_of_most
            ),
        )
    if soonest and (left := soonest["runs_out_at"] - soonest["last_at"]) <= timedelta(days=7):
        yield Finding(
            "high" if left <= timedelta(days=1) else "medium",
            f"At this rate {name} runs out at about {when(soonest['runs_out_at'], zone)}",
            f"{soonest['last_used']:,} of {soonest['allowed']:,} were used "
            f"{between(soonest['last_at'], soonest['runs_out_at'])} before that.{top}",
            remedy,
            cause=Cause(
                f"allowance {name}",
                indicator,
                deadline=soonest["runs_out_at"],
                symptom_of=spenders_of_most,
            ),
        )
