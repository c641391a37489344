"""Does the platform under the agents have room: jobs, daily allowances and governor limits?"""

from afaudit.audits.capacity import allowances, governor, jobs
from afaudit.audits.parts import AuditInParts, Part

_JOBS = "Run `afaudit sync`, or import an export of AsyncApexJob."

AUDIT = AuditInParts(
    "capacity",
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
        # Traces alone do not make this audit monitored, but it must not pass beside a breach.
        applies=lambda ask: (
            any(map(ask.has, ("async_jobs", "limits", "log_limits", "flex_queue")))
            and ask.row("logged")["has_breach_in_traces"]
        ),
    ),
    Part(
        "Governor limit headroom",
        governor.headroom,
        (),
        "Set a trace flag on the agent's user, then sync or import the Apex debug logs.",
        # A sync finds no log unless someone set a trace flag, and that is no failure.
        applies=lambda ask: ask.row("logged")["has_debug_logs"],
    ),
    prepare=jobs.prepare,
)
