"""Async jobs: which fail and why, which are stuck, and how full the flex queue got."""

from collections import Counter

from afaudit.audits.capacity import measures
from afaudit.audits.capacity.pressure import severity, use
from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about, symptom
from afaudit.audits.core.result import worst_few
from afaudit.words import count, duration, percent, target_percent, when

FLEX_QUEUE_PLACES, BATCH_SLOTS = 100, 5
# A class with fewer failed jobs is no problem.
FEWEST_FAILED = 5
SMALLER_SCOPE = "Lower the batch's scope size, or split the work over chained jobs."
REMEDIES = {
    "Apex CPU time limit": f"Replace nested loops with maps. {SMALLER_SCOPE}",
    "Apex heap limit": "Query fewer fields, loop over the query, and keep less state. "
    f"{SMALLER_SCOPE}",
    "SOQL query limit": "Take queries out of loops, in the job and in the triggers that it fires.",
    "Query row limit": "Filter the query, or read it with a QueryLocator in Batch Apex.",
    "DML limit": "Collect the records and write each list once.",
    "Row lock": "Sort the work by parent, and keep jobs on the same parents apart. See the skew "
    "audit.",
    "Aborted": "Find out from the Setup Audit Trail who aborts these, and why.",
}
READ_THE_ERROR = (
    "Read the job's status under Apex Jobs in Setup. Add a finalizer that logs and retries."
)


def outcomes(inquiry: Inquiry[Capacity]) -> Outputs:
    scope, settings = inquiry.scope, inquiry.settings
    inquiry.table("jobs")
    seen = inquiry.row("job_state")
    finished = inquiry.total("jobs", "finished")
    success = measures.ASYNC_JOB_SUCCESS.rate(
        finished - inquiry.total("jobs", "failed"),
        finished,
        settings.job_success_target,
        least=settings.min_jobs,
    )
    yield success.doubted("batch jobs came without NumberOfErrors", seen["blind_batches"])
    stuck = inquiry.table("stuck_jobs")
    yield measures.STUCK_JOBS.faults(inquiry.total("stuck_jobs", "jobs"), seen["jobs"])
    failures = inquiry.table("job_failures")
    failed = Counter[str]()
    for row in failures:
        failed[row["class_name"]] += row["jobs"]
    failing = {name for name, jobs in failed.items() if jobs >= FEWEST_FAILED}
    if success.is_missed:
        yield Finding(
            "high",
            f"Async jobs missed their {target_percent(settings.job_success_target)} target",
            f"{percent(success.value or 0, beside=success.target)} of "
            f"{count(finished, 'finished job')} completed with no error.",
            "Fix the classes in the table of failures, from the top.",
            cause=Cause(
                "job success", about(measures.ASYNC_JOB_SUCCESS), is_tentative=bool(success.note)
            )
            if not failing
            else symptom("failing jobs"),
        )
    for row in worst_few(failures, "jobs"):
        yield Finding(
            "medium" if row["jobs"] >= FEWEST_FAILED else "low",
            f"{count(row['jobs'], 'job')} of {row['class_name']} did not succeed: {row['cause']}",
            f"The last was created at {when(row['last_at'], scope.zone)}. One is "
            f"{row['example_jobs'][0]}.",
            REMEDIES.get(row["cause"], READ_THE_ERROR),
            cause=Cause(
                f"jobs {row['class_name']}",
                about(measures.ASYNC_JOB_SUCCESS),
                title=f"Jobs of {row['class_name']} keep failing: {row['cause']}",
                action=row["class_name"],
                events=row["jobs"],
                last_at=row["last_at"],
                explains=("failing jobs",),
            )
            if row["class_name"] in failing
            else None,
        )
    for row in worst_few(stuck, "jobs"):
        yield Finding(
            "high",
            f"{row['class_name']} has {count(row['jobs'], 'job')} stuck as {row['status']}",
            f"{row['example_jobs'][0]} was unfinished after {duration(row['longest_seconds'])}.",
            "Abort it under Apex Jobs in Setup, and look for what holds the five batch slots.",
            cause=Cause(
                f"stuck {row['class_name']}",
                about(measures.STUCK_JOBS),
                action=row["class_name"],
                events=row["jobs"],
            ),
        )


def queue(inquiry: Inquiry[Capacity]) -> Outputs:
    seen = inquiry.row("job_state")
    share = seen["depth"] / FLEX_QUEUE_PLACES
    is_seen = seen["jobs"] or seen["depth"] or "flex_queue" in inquiry.scope.synced
    fullest = use(inquiry, measures.FLEX_QUEUE_USE, share if is_seen else None)
    yield fullest.reading(*inquiry.loaded("async_jobs")).doubted(
        "batch jobs came without CompletedDate", seen["lacks_ends"]
    )
    yield measures.OPEN_BATCH_JOBS.of(seen["open_batches"] if seen["jobs"] else None)
    if seen["depth"]:
        yield Finding(
            severity(inquiry, share) or "low",
            f"The flex queue held {seen['depth']:,} of its {FLEX_QUEUE_PLACES} jobs",
            f"That was at {when(seen['deepest_at'], inquiry.scope.zone)}. Only {BATCH_SLOTS} batch "
            "jobs run at once, and a full queue refuses the next.",
            "Never start a batch job for each record or conversation. Stagger the schedules, and "
            "use Queueable Apex for small work.",
            cause=Cause("flex queue", about(measures.FLEX_QUEUE_USE), last_at=seen["deepest_at"])
            if severity(inquiry, share)
            else None,
        )
