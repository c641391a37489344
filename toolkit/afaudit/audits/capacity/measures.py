"""What the capacity audit measures."""

from afaudit.audits.core import Measure
from afaudit.words import number, percent

ASYNC_JOB_SUCCESS = Measure(
    "async_job_success",
    "Async job success",
    percent,
    "finished job",
    reads=("async_jobs",),
    is_higher_better=True,
)
STUCK_JOBS = Measure("stuck_jobs", "Stuck jobs", number, "job", reads=("async_jobs",))
FLEX_QUEUE_USE = Measure(
    "flex_queue_use",
    "Flex queue at its fullest",
    percent,
    "place",
    uses=("async_jobs", "flex_queue"),
)
OPEN_BATCH_JOBS = Measure(
    "open_batch_jobs", "Most batch jobs open at once", number, "job", is_headline=True
)
ASYNC_ALLOWANCE_USE = Measure(
    "async_allowance_use",
    "Daily async allowance, peak",
    percent,
    "execution",
    uses=("async_jobs", "limits"),
)
ALLOWANCE_USE = Measure(
    "allowance_use", "Peak use of an allowance", percent, "call", reads=("limits",)
)
GOVERNOR_BREACHES = Measure(
    "governor_breaches",
    "Governor limit breaches",
    number,
    "transaction",
    reads=("apex_exceptions",),
    uses=("steps.error", "steps.output"),
)
TRANSACTION_LIMIT_USE = Measure(
    "transaction_limit_use", "Nearest governor limit", percent, "transaction", reads=("log_limits",)
)
