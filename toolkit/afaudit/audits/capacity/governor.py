"""Limits on one transaction: what broke them, what is near, and what should become asynchronous."""

from afaudit.audits.capacity.jobs import REMEDIES
from afaudit.audits.capacity.pressure import severity, use
from afaudit.audits.parts import Inquiry, Outputs
from afaudit.audits.result import MOST_OF_A_KIND, Finding, Indicator, Verdict, examples, worst_few
from afaudit.words import count, duration, percent, when


def _move(name: str, limit: str) -> str:
    """Queueable Apex has more CPU time, heap and queries, but no more rows."""
    home = "Batch" if "row" in limit.lower() or "DML" in limit else "Queueable"
    return f"Move the heavy work of {name} to {home} Apex, and have it answer at once."


def breaches(ask: Inquiry) -> Outputs:
    rows = ask.table("limit_breaches")
    number = max(
        sum(row["breaches"] for row in rows if row["seen_in"] == source)
        for source in ("agent actions", "event logs")
    )
    scope, state = ask.scope, ask.scope.synced.get("apex_exceptions")
    is_synced = state and any(
        start < scope.until and end > scope.since for start, end in state.spans
    )
    # A log with no exceptions has no rows, so only a sync can vouch for a quiet window.
    if number or is_synced or ask.row("logged")["has_exceptions"]:
        verdict: Verdict = "breach" if number else "pass"
        yield Indicator("governor_breaches", None, number, target=0, verdict=verdict)
    else:
        yield Indicator("governor_breaches", None, None, target=0, verdict="no_data")
    for row in worst_few(rows, "breaches"):
        name, limit = row["entry_point"], row["limit_name"]
        yield Finding(
            "high" if row["breaches"] >= 3 else "medium",
            f"{name} broke a limit {count(row['breaches'], 'time')}: {limit}",
            f"Seen in {row['seen_in']}, last at {when(row['last_at'], ask.scope.zone)}.",
            _move(name, limit)
            if row["seen_in"] == "agent actions"
            else REMEDIES.get(limit, "Have it do less in one transaction."),
            session_ids=examples(row),
        )
    for row in worst_few(ask.table("long_actions"), "long_runs"):
        yield Finding(
            "medium",
            f"{row['entry_point']} is a long-running synchronous action",
            f"{row['long_runs']:,} of {count(row['runs'], 'run')} took over five seconds, and one "
            f"{duration(row['longest_seconds'] or 5)}. The org allows only a few such at once.",
            _move(row["entry_point"], "time"),
        )


def headroom(ask: Inquiry) -> Outputs:
    rows = ask.table("headroom")
    yield use(ask, "transaction_limit_use", rows[0]["peak_share"] if rows else None)
    if any(row["is_log_cut"] for row in rows):
        yield "Some debug logs were cut short, so their peaks may be too low."
    for row in rows[:MOST_OF_A_KIND]:
        if level := severity(ask, row["peak_share"]):
            name, limit = row["entry_point"], row["limit_name"]
            yield Finding(
                level,
                f"{name} used {percent(row['peak_share'])} of its limit on {limit}",
                f"{row['used']:,} of {row['allowed']:,}, at its peak in "
                f"{count(row['logs'], 'debug log')} up to {row['logged_on']}.",
                _move(name, limit) if row["is_synchronous"] else "Give each job fewer records.",
            )
