"""Limits on one transaction: what broke them, what is near, and what should become asynchronous."""

from afaudit.audits.capacity import measures
from afaudit.audits.capacity.jobs import REMEDIES
from afaudit.audits.capacity.pressure import severity, use
from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.core.causes import DURING, limit_key
from afaudit.audits.core.result import MOST_CAUSES, examples, worst_few
from afaudit.words import count, duration, percent, when


def _move(name: str, limit: str) -> str:
    """Queueable Apex has more CPU time, heap and queries, but no more rows."""
    home = "Batch" if "row" in limit.lower() or "DML" in limit else "Queueable"
    return f"Move the heavy work of {name} to {home} Apex, and have it answer at once."


def breaches(inquiry: Inquiry[Capacity]) -> Outputs:
    rows = inquiry.table("limit_breaches")
    number = max(
        sum(row["breaches"] for row in rows if row["seen_in"] == source)
        for source in ("agent actions", "event logs")
    )
    scope, state = inquiry.scope, inquiry.scope.synced.get("apex_exceptions")
    is_synced = state and any(
        start < scope.until and end > scope.since for start, end in state.spans
    )
    # A log with no exceptions has no rows, so only a sync can vouch for a quiet window.
    is_seen = number or is_synced or inquiry.row("logged")["has_exceptions"]
    found = measures.GOVERNOR_BREACHES.of(number if is_seen else None).against(0)
    yield found.reading(*inquiry.loaded("steps"))
    for row in worst_few(rows, "breaches"):
        name, limit = row["entry_point"], row["limit_name"]
        yield Finding(
            "high" if row["breaches"] >= 3 else "medium",
            f"{name} broke a limit {count(row['breaches'], 'time')}: {limit}",
            f"Seen in {row['seen_in']}, last at {when(row['last_at'], inquiry.scope.zone)}.",
            _move(name, limit)
            if row["seen_in"] == "agent actions"
            else REMEDIES.get(limit, "Have it do less in one transaction."),
            session_ids=examples(row),
            cause=Cause(
                limit_key(name),
                about(measures.GOVERNOR_BREACHES),
                action=name,
                events=row["breaches"],
                last_at=row["last_at"],
                is_tentative=row["breaches"] < 3,
                explains=(limit_key(name),),
                symptom_of=(f"{DURING}{limit}",),
            ),
        )
    for row in worst_few(inquiry.table("long_actions"), "long_runs"):
        yield Finding(
            "medium",
            f"{row['entry_point']} is a long-running synchronous action",
            f"{row['long_runs']:,} of {count(row['runs'], 'run')} took over five seconds, and one "
            f"{duration(row['longest_seconds'] or 5)}. The org allows only a few such at once.",
            _move(row["entry_point"], "time"),
            cause=Cause(
                f"long action {row['entry_point']}",
                action=row["entry_point"],
                events=row["long_runs"],
                last_at=row["last_at"],
            ),
        )


def headroom(inquiry: Inquiry[Capacity]) -> Outputs:
    rows = inquiry.table("headroom")
    yield use(inquiry, measures.TRANSACTION_LIMIT_USE, rows[0]["peak_share"] if rows else None)
    if rows:
        yield f"The fullest debug log is of {rows[0]['logged_on']}."
    if any(row["is_log_cut"] for row in rows):
        yield "Some debug logs were cut short, so their peaks may be too low."
    for row in rows[:MOST_CAUSES]:
        if level := severity(inquiry, row["peak_share"]):
            name, limit = row["entry_point"], row["limit_name"]
            yield Finding(
                level,
                f"{name} used {percent(row['peak_share'])} of its limit on {limit}",
                f"{row['used']:,} of {row['allowed']:,}, at its peak in "
                f"{count(row['logs'], 'debug log')} up to {row['logged_on']}.",
                _move(name, limit) if row["is_synchronous"] else "Give each job fewer records.",
                cause=Cause(
                    limit_key(name),
                    about(measures.TRANSACTION_LIMIT_USE),
                    action=name,
                    symptom_of=(limit_key(name),),
                ),
            )
