"""Events that were published against those that were received, and the state of subscribers."""

import json
from collections import defaultdict
from datetime import datetime, timedelta

from afaudit.audits.parts import Inquiry, Outputs
from afaudit.audits.result import MOST_OF_A_KIND, Finding, Indicator, worst_few
from afaudit.audits.scope import Scope
from afaudit.audits.verdicts import doubted, faults
from afaudit.database import Row
from afaudit.words import count, duration, when

# Longer than a long weekend.
QUIET_LOG = timedelta(days=4)
MEND_THE_SUBSCRIBER = (
    "Fix what stopped it, and resume it from its last checkpoint. Saving a trigger that is in "
    "Error resumes at the tip, and skips what was published meanwhile."
)


def prepare(ask: Inquiry) -> None:
    expected = ask.scope.settings.events.subscribers
    named = [
        {"event_type": type_, "subscriber": one} for type_ in expected for one in {*expected[type_]}
    ]
    ask.run("prepare", named=named, named_types=list(expected))


def deliveries(ask: Inquiry) -> tuple[list[Row], list[Row], Indicator]:
    """The subscriptions, the event types that cannot be checked, and the number of gaps."""
    expected, rows = ask.scope.settings.events.subscribers, ask.table("deliveries")
    unwatched = ask.table("unwatched", named_types=list(expected))
    doubt = None
    if any(not row["published"] for row in unwatched):
        doubt = "some event types have receipts alone"
    elif unwatched or any(row["event_type"] not in expected for row in rows):
        doubt = "a subscriber that never ran cannot be seen"
    elif silent := sorted({row["event_type"] for row in rows if not row["due"]}):
        doubt = f"the log has no {', '.join(silent)} in the window"
    elif _has_stopped(ask.scope):
        doubt = "the log ends days before the other data"
    elif unusable := ask.row("logged")["unusable"]:
        doubt = f"{count(unusable, 'row')} of the log lack a UUID or a role"
    due = ask.total("deliveries", "due")
    if not due and (unwatched or ask.total("deliveries", "receipts")):
        return (
            rows,
            unwatched,
            Indicator("replay_gaps", None, None, target=0, verdict="inconclusive", note=doubt),
        )
    return (
        rows,
        unwatched,
        doubted(faults("replay_gaps", ask.total("deliveries", "gaps"), due), doubt),
    )


def _has_stopped(scope: Scope) -> bool:
    ended_at = scope.loaded.get("event_log")
    return bool(
        ended_at and min(scope.until, scope.newest_row_at or ended_at) - ended_at > QUIET_LOG
    )


def gaps(ask: Inquiry) -> Outputs:
    scope = ask.scope
    rows, unwatched, indicator = deliveries(ask)
    yield indicator
    for name, column, among in (
        ("duplicate_deliveries", "duplicates", "receipts"),
        ("late_deliveries", "late", "due"),
    ):
        number, whole = ask.total("deliveries", column), ask.total("deliveries", among)
        yield Indicator(name, None, number, number, whole) if whole else Indicator(name, None, None)
    # The clock of a simulated org stops with its data.
    now = (scope.is_simulated and scope.loaded.get("event_log")) or scope.now
    yield from (_gap(ask, row) for row in ask.table("gaps", now=now)[:MOST_OF_A_KIND])
    for row in worst_few(ask.table("stalled_subscribers"), "missed"):
        yield Finding(
            "high",
            f"{row['subscriber']} has stopped receiving {row['event_type']}",
            f"It missed all {row['missed']:,} since {when(row['since_at'], scope.zone)}.",
            MEND_THE_SUBSCRIBER,
        )
    yield from _repeated_and_late(rows)
    yield from _unverified(ask, rows, unwatched)


def _gap(ask: Inquiry, row: Row) -> Finding:
    def at(moment: datetime) -> str:
        return when(moment, ask.scope.zone)

    remedies = ["Publish the lost ones again, from the records that they came from."] * bool(
        row["lost"]
    )
    if row["replayable"]:
        start = row["resume_after"]
        remedies.insert(
            0,
            f"Replay by {at(row['replay_by'])} ({count(row['hours_left'], 'hour')} left), from "
            + ("the earliest event." if start == "EARLIEST" else f"replay id {start}."),
        )
    return Finding(
        "high",
        f"{row['subscriber']} missed {count(row['replayable'] + row['lost'], 'event')} of "
        f"{row['event_type']}",
        f"{row['replayable']:,} can be replayed and {row['lost']:,} are lost. They were published "
        f"from {at(row['first_at'])} to {at(row['last_at'])}. One is {row['example_events'][0]}.",
        " ".join([*remedies, "Have it set a checkpoint after each event."]),
    )


def _repeated_and_late(rows: list[Row]) -> Outputs:
    for row in worst_few(rows, "duplicates"):
        yield Finding(
            "low",
            f"{row['subscriber']} got {count(row['duplicates'], 'duplicate')} of "
            f"{row['event_type']}",
            "Delivery is at least once, so some are normal.",
            "Make sure that it skips an EventUuid that it has already handled.",
        )
    for row in worst_few(rows, "late"):
        yield Finding(
            "medium",
            f"{row['subscriber']} got {count(row['late'], 'event')} of {row['event_type']} late",
            f"Half of its deliveries took under {duration(row['p50_seconds'])}, and 95% under "
            f"{duration(row['p95_seconds'])}.",
            "Have it do less for each event, or give it parallel partitions.",
        )


def _unverified(ask: Inquiry, rows: list[Row], unwatched: list[Row]) -> Outputs:
    named, zone = ask.scope.settings.events.subscribers, ask.scope.zone
    seen = defaultdict(list, {row["event_type"]: [] for row in unwatched})
    for row in rows:
        seen[row["event_type"]] += [row["subscriber"]] * bool(row["subscriber"])
    lines = [
        f"`{json.dumps(type_)} = {json.dumps(sorted(seen[type_]))}`"
        for type_ in sorted(seen.keys() - named.keys(), key=str)
    ]
    if lines:
        yield Finding(
            "low",
            "Name the subscribers that each event must reach",
            "They are inferred from their receipts, so one that never ran cannot be seen.",
            f"Check these lines, and paste them under `[events.subscribers]`: {' '.join(lines)}",
        )
    receipts_alone = {row["event_type"] for row in unwatched if not row["published"]}
    if receipts_alone:
        yield Finding(
            "medium",
            f"Nothing records what was published of {', '.join(sorted(map(str, receipts_alone)))}",
            "With receipts alone, a missed event leaves no trace.",
            "Log a Published row for each event, or set `capture` under `[events]`.",
        )
    silences = [row for row in ask.table("long_silences") if row["event_type"] in receipts_alone]
    for row in worst_few(silences, "silent_seconds"):
        yield Finding(
            "medium",
            f"{row['subscriber']} logged no {row['event_type']} for "
            f"{duration(row['silent_seconds'])}",
            f"That is from {when(row['started_at'], zone)}, and longer than events are kept.",
            "Check whether any were published then. They can no longer be replayed.",
        )
    for row in ask.table("bus_checks"):
        if row["never_on_bus"]:
            yield Finding(
                "high",
                f"{count(row['never_on_bus'], 'event')} of {row['event_type']} never reached the "
                "bus",
                f"They were logged as published. One is {row['example_events'][0]}.",
                "A successful publish only queues the event. Add a publish callback that retries.",
            )
        if row["unverified_until"]:
            yield (
                f"The capture of {row['event_type']} lost its checkpoint, so the bus cannot "
                "confirm "
                f"what came before {when(row['unverified_until'], zone)}. Sync at least daily."
            )


def subscribers(ask: Inquiry) -> Outputs:
    rows = ask.table("subscribers")
    stopped = [row for row in rows if row["status"] in ("Error", "Suspended") or row["is_frozen"]]
    if rows or "subscribers" not in ask.scope.loaded:
        yield faults("stopped_subscribers", len(stopped), len(rows))
    else:
        yield "No snapshot of EventBusSubscriber falls in the window."
    for row in stopped[:MOST_OF_A_KIND]:
        yield Finding(
            "high",
            f"{row['subscriber']} is not processing {row['event_type']}",
            f"On {row['seen_on']} its status was {row['status']}"
            + (", and its position stood still while events came." if row["is_frozen"] else "."),
            MEND_THE_SUBSCRIBER,
        )
