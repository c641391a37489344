"""Events that were published against those that were received, and the state of subscribers."""

import json
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from afaudit.audits.core import Cause, Figure, Finding, Inquiry, Measure, Outputs, about
from afaudit.audits.core.result import MOST_CAUSES, worst_few
from afaudit.audits.events import measures
from afaudit.database import Row
from afaudit.settings.targets import Events
from afaudit.words import between, count, duration, when

MANY_LATE = 10
MEND_THE_SUBSCRIBER = (
    "Fix what stopped it, and resume it from its last checkpoint. Saving a trigger that is in "
    "Error resumes at the tip, and skips what was published meanwhile."
)


def query_values(inquiry: Inquiry[Events]) -> Row:
    expected = inquiry.settings.subscribers
    pairs = ((type_, name) for type_ in expected for name in set(expected[type_]))
    named = [{"event_type": type_, "subscriber": name} for type_, name in pairs]
    return {"named": named, "named_types": list(expected)}


def deliveries(inquiry: Inquiry[Events]) -> tuple[list[Row], list[Row], Figure]:
    """The subscriptions, the event types that cannot be checked, and the number of gaps."""
    expected, rows = inquiry.settings.subscribers, inquiry.table("deliveries")
    unwatched = inquiry.table("unwatched")
    doubt = None
    if any(not row["published"] for row in unwatched):
        doubt = "some event types have receipts alone"
    elif unwatched or any(row["event_type"] not in expected for row in rows):
        doubt = "a subscriber that never ran cannot be seen"
    elif silent := sorted({row["event_type"] for row in rows if not row["due"]}):
        doubt = f"the log has no {', '.join(silent)} in the window"
    elif unusable := inquiry.row("logged")["unusable"]:
        doubt = f"{count(unusable, 'row')} of the log lack a UUID or a role"
    due = inquiry.total("deliveries", "due")
    found = measures.REPLAY_GAPS.faults(inquiry.total("deliveries", "gaps"), due)
    is_unverifiable = not due and (unwatched or inquiry.total("deliveries", "receipts"))
    return rows, unwatched, found.unsettled(doubt) if is_unverifiable else found.doubted(doubt)


def gaps(inquiry: Inquiry[Events]) -> Outputs:
    scope = inquiry.scope
    rows, unwatched, found = deliveries(inquiry)
    yield found
    for measure, column, among in (
        (measures.DUPLICATE_DELIVERIES, "duplicates", "receipts"),
        (measures.LATE_DELIVERIES, "late", "due"),
    ):
        number, whole = inquiry.total("deliveries", column), inquiry.total("deliveries", among)
        yield measure.of(number, number, whole) if whole else measure.of(None)
    yield from (_gap(inquiry, row) for row in inquiry.table("gaps", now=scope.now)[:MOST_CAUSES])
    for row in worst_few(inquiry.table("stalled_subscribers"), "missed"):
        yield Finding(
            "high",
            f"{row['subscriber']} has stopped receiving {row['event_type']}",
            f"It missed all {row['missed']:,} since {when(row['since_at'], scope.zone)}.",
            MEND_THE_SUBSCRIBER,
            cause=_missing(row, measures.REPLAY_GAPS),
        )
    yield from _repeated_and_late(rows)
    yield from _unverified(inquiry, rows, unwatched)


def _missing(row: Row, measure: Measure, **details: Any) -> Cause:
    """Gaps, a run of them and a stopped subscriber are one problem."""
    key, name = f"gaps {row['event_type']} {row['subscriber']}", row["subscriber"]
    return Cause(
        key, about(measure), action=name, explains=(f"gaps {name}", f"fault of {name}"), **details
    )


def _gap(inquiry: Inquiry[Events], row: Row) -> Finding:
    def at(moment: datetime) -> str:
        return when(moment, inquiry.scope.zone)

    republish = "Publish the lost ones again, from the records that they came from."
    remedies = [republish] if row["lost"] else []
    if row["replayable"]:
        start, left = row["resume_after"], between(inquiry.scope.now, row["replay_by"])
        remedies.insert(
            0,
            f"Replay by {at(row['replay_by'])} ({left} left), from "
            + ("the earliest event." if start == "EARLIEST" else f"replay id {start}."),
        )
    return Finding(
        "high",
        f"{row['subscriber']} missed {count(row['replayable'] + row['lost'], 'event')} of "
        f"{row['event_type']}",
        f"{row['replayable']:,} can be replayed and {row['lost']:,} are lost. They were published "
        f"from {at(row['first_at'])} to {at(row['last_at'])}. One is {row['example_events'][0]}.",
        " ".join([*remedies, "Have it set a checkpoint after each event."]),
        cause=_missing(
            row,
            measures.REPLAY_GAPS,
            events=row["replayable"] + row["lost"],
            deadline=row["replay_by"],
            ended_at=None if row["replayable"] else row["last_at"],
        ),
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
            cause=Cause(
                f"late {row['event_type']} {row['subscriber']}",
                about(measures.LATE_DELIVERIES),
                action=row["subscriber"],
                events=row["late"],
                last_at=row["last_late_at"],
                # Events that are replayed after a gap all come late.
                is_tentative=row["late"] < max(MANY_LATE, row["due"] / 20),
            ),
        )


def _unverified(inquiry: Inquiry[Events], rows: list[Row], unwatched: list[Row]) -> Outputs:
    named, zone = inquiry.settings.subscribers, inquiry.scope.zone
    seen = defaultdict(list, {row["event_type"]: [] for row in unwatched})
    for row in rows:
        seen[row["event_type"]] += filter(None, [row["subscriber"]])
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
    silences = [
        row for row in inquiry.table("long_silences") if row["event_type"] in receipts_alone
    ]
    for row in worst_few(silences, "silent_seconds"):
        yield Finding(
            "medium",
            f"{row['subscriber']} logged no {row['event_type']} for "
            f"{duration(row['silent_seconds'])}",
            f"That is from {when(row['started_at'], zone)}, and longer than events are kept.",
            "Check whether any were published then. They can no longer be replayed.",
            cause=Cause(
                f"gaps {row['event_type']} {row['subscriber']}",
                action=row["subscriber"],
                last_at=row["started_at"] + timedelta(seconds=row["silent_seconds"]),
            ),
        )
    for row in inquiry.table("bus_checks"):
        if row["never_on_bus"]:
            yield Finding(
                "high",
                f"{count(row['never_on_bus'], 'event')} of {row['event_type']} never reached the "
                "bus",
                f"They were logged as published. One is {row['example_events'][0]}.",
                "A successful publish only queues the event. Add a publish callback that retries.",
                cause=Cause(f"unpublished {row['event_type']}", events=row["never_on_bus"]),
            )
        if row["unverified_until"]:
            yield (
                f"The capture of {row['event_type']} lost its checkpoint, so the bus cannot "
                "confirm "
                f"what came before {when(row['unverified_until'], zone)}. Sync at least daily."
            )


def subscribers(inquiry: Inquiry[Events]) -> Outputs:
    rows = inquiry.table("subscribers")
    stopped = [row for row in rows if row["status"] in ("Error", "Suspended") or row["is_frozen"]]
    if rows or "subscribers" not in inquiry.scope.loaded:
        yield measures.STOPPED_SUBSCRIBERS.faults(len(stopped), len(rows))
    else:
        yield "No snapshot of EventBusSubscriber falls in the window."
    for row in stopped[:MOST_CAUSES]:
        yield Finding(
            "high",
            f"{row['subscriber']} is not processing {row['event_type']}",
            f"On {row['seen_on']} its status was {row['status']}"
            + (", and its position stood still while events came." if row["is_frozen"] else "."),
            MEND_THE_SUBSCRIBER,
            cause=_missing(row, measures.STOPPED_SUBSCRIBERS),
        )
