"""Stretches in which one thing kept failing: an action, the model or the platform.

An incident is an agent's, so it can hold several of these. An action that is seldom called can be
broken with no incident at all.
"""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

import polars as pl

from afaudit.audits.core import Inquiry
from afaudit.audits.core.causes import has_stopped
from afaudit.audits.reliability.incidents import SPANS, find_spans, turn_sequence
from afaudit.database import Row

# An outage is an incident under another name if each has this share of the other's failed turns.
MOST = 0.8
# Actions broke together if they began within this time, or within a few of their own failures.
TOGETHER, FEW_FAILURES = timedelta(hours=1), 5


def search(inquiry: Inquiry, incidents: pl.DataFrame) -> pl.DataFrame:
    scope, stretches = inquiry.scope, []
    for culprit, turns in _sequences(inquiry, incidents):
        for row in find_spans(turns).drop("detected_at").to_dicts():
            last = row["last_failed_at"]
            # An action that is no longer called can never show its recovery.
            if has_stopped(scope.until - last, (last - row["started_at"]) / row["turns"]):
                row |= {"ended_at": row["ended_at"] or last, "is_settled": True}
            if row["started_at"] < scope.until and (row["ended_at"] or scope.until) > scope.since:
                stretches.append(row | {"culprit": culprit})
    found = inquiry.frame("outages", stretches=stretches, spans=incidents[SPANS.names()].to_dicts())
    return found.filter(pl.col("action").is_not_null() | (pl.col("incidents").list.len() > 0))


def _sequences(inquiry: Inquiry, incidents: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """An action is judged on its own calls. Any other culprit is judged on all of the turns."""
    for (culprit,), calls in inquiry.frame("call_sequence").group_by("culprit"):
        yield culprit, calls
    turns = turn_sequence(inquiry)
    failed = turns.filter("is_failed", ~pl.col("culprit").str.starts_with("action "))
    suspects = (
        failed.sort("asked_at")
        .join_asof(
            incidents, left_on="asked_at", right_on="started_at", by="agent", check_sortedness=False
        )
        .filter(pl.col("asked_at") <= pl.col("last_failed_at"))
        .group_by("agent", "culprit")
        .len()
        .filter(pl.col("len") >= FEW_FAILURES)
    )
    for agent, culprit, _ in suspects.iter_rows():
        yield culprit, turns.filter(pl.col("culprit").fill_null(culprit) == culprit, agent=agent)


def apportion(incidents: list[Row], outages: list[Row]) -> tuple[list[Row | None], list[Row]]:
    """What each incident is a problem of, and the outages that must be told beside them.

    An incident gets None if those outages explain it.
    """
    told, subjects = [], list[Row | None]()
    turns_in: list[Counter[object]] = [Counter(outage["incidents"]) for outage in outages]
    for incident in incidents:
        turns = [
            (outage, counts[incident["started_at"]])
            for outage, counts in zip(outages, turns_in, strict=True)
            if outage["agent"] == incident["agent"] and incident["started_at"] in counts
        ]
        inside = [outage for outage, _ in turns]
        share = sum(number for _, number in turns) / incident["failed_turns"]
        if len(inside) == 1 and min(share, turns[0][1] / inside[0]["failed_turns"]) >= MOST:
            names = ("action", "ended_at", "is_settled")
            subjects.append(incident | {name: inside[0][name] for name in names})
            told += inside
        elif inside and not incident["action"] and all(_is_part(own, incident) for own in inside):
            is_settled = all(own["is_settled"] for own in (incident, *inside))
            subjects.append(incident | {"is_settled": is_settled})
            told += inside
        else:
            subjects.append(None if share >= 0.5 else incident)
    return subjects, [outage for outage in outages if outage not in told]


def _is_part(outage: Row, incident: Row) -> bool:
    """Whether it is one of several actions that broke together, for one reason."""
    pace = (outage["last_failed_at"] - outage["started_at"]) / outage["failed_turns"]
    apart = max(
        abs(outage["started_at"] - incident["started_at"]),
        outage["last_failed_at"] - incident["last_failed_at"],
    )
    return bool(
        outage["action"]
        and outage["reason"] == incident["reason"]
        and apart <= max(TOGETHER, FEW_FAILURES * pace)
    )
