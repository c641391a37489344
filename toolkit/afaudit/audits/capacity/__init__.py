"""Does the platform under the agents have room: jobs, daily allowances and governor limits?"""

from afaudit.audits.capacity import allowances, governor, jobs, measures
from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core import Audit, Part, headed, in_unit
from afaudit.words import duration, percent
lazy from afaudit.audits.capacity.charts import CHARTS

_JOBS = "Run `afaudit sync`, or import an export of AsyncApexJob."

AUDIT = Audit(
    "capacity",
    parts=(
        Part("Async jobs", jobs.outcomes, ("async_jobs",), _JOBS),
        Part("Flex queue", jobs.queue, ("async_jobs", "flex_queue"), _JOBS),
        Part(
            "Daily allowances",
            allowances.examine,
            ("limits", "async_jobs"),
            "Run `afaudit sync`, or import the output of `sf org list limits --json`.",
        ),
        Part(
            "Governor limit breaches",
            governor.breaches,
            ("apex_exceptions",),
            "Turn on event log files in Setup, and sync or import the free ApexUnexpectedException "
            "log.",
        ),
        Part(
            "Governor limit headroom",
            governor.headroom,
            remedy="Set a trace flag on the agent's user, then sync or import the Apex debug logs.",
            # A sync finds no log unless someone set a trace flag, and that is no failure.
            applies=lambda inquiry: inquiry.row("logged")["has_debug_logs"],
        ),
    ),
    measures=measures,
    settings=Capacity,
    charts=lambda: CHARTS,
    titles={
        "jobs": "Jobs by class, with the time from creation to completion",
        "spenders": "Classes that spend the async allowance",
        "headroom": "Peak use of each governor limit, from debug logs",
        "long_actions": "Synchronous actions that ran over five seconds",
    },
    columns=in_unit(percent, "executions_share", "peak_share", "success_rate")
    | in_unit(duration, "longest_seconds", "polls_every_seconds")
    | headed(peak_at="Time of the peak", last_used="Used at the last reading"),
)
