"""Turns shifts into rows: where each clusters, what came just before it, and examples."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from math import sqrt

import polars as pl

from afaudit.audits.behaviour.detection import Found
from afaudit.audits.behaviour.history import History
from afaudit.audits.core import Inquiry
from afaudit.audits.core.result import MOMENT
from afaudit.words import duration, percent

SHIFTS = pl.Schema(
    {
        **dict.fromkeys(("agent", "signal"), pl.String()),
        **dict.fromkeys(("started_at", "ended_at"), MOMENT),
        **dict.fromkeys(("change", "levels"), pl.String()),
        **dict.fromkeys(("usual", "during"), pl.Float64()),
        "conversations": pl.Int64(),
        **dict.fromkeys(("clusters_in", "topic", "action", "after_release"), pl.String()),
        "is_confirmed": pl.Boolean(),
        "example_sessions": pl.List(pl.String()),
    }
)
RELEASE_LEAD = timedelta(days=1)
# A cluster holds this much of what is affected, and far more of it than of the rest.
CLUSTER_SHARE, CLUSTER_EXCESS, CLUSTER_Z = 0.7, 0.2, 3
FEWEST_LABELS = 5


def describe(
    inquiry: Inquiry, shifts: Sequence[tuple[str, Found]], histories: Mapping[str, History]
) -> pl.DataFrame:
    most = inquiry.scope.most_examples
    affected = [_affected(shift, most) for _, shift in shifts]
    sessions = inquiry.frame("examples", conversations=[id for ids in affected for id in ids])
    slow = [
        {"number": number, "agent": agent}
        | {name: getattr(shift, name) for name in ("topic", "started_at", "last_at")}
        for number, (agent, shift) in enumerate(shifts)
        if shift.signal == "latency"
    ]
    steps = {row["number"]: row for row in inquiry.frame("slower_steps", shifts=slow).to_dicts()}
    rows = []
    for number, (agent, shift) in enumerate(shifts):
        own = sessions.filter(pl.col("conversation").is_in(affected[number]))
        places = dict(_clusters(shift))
        clusters = [f"{column} {value}" for column, value in places.items()]
        # A step is named only if it accounts for a fair part of the added wait.
        step = steps.get(number)
        if step and step["added_seconds"] >= (shift.during - shift.usual) / 4:
            clusters.append(f"{step['step']}, which takes {duration(step['added_seconds'])} more")
        is_confirmed = own["confirmed"].sum() >= max(FEWEST_LABELS, own["labelled"].sum() / 2)
        rows.append(
            (
                *(agent, shift.signal, shift.started_at, shift.last_at if shift.is_over else None),
                *(shift.change, _levels(shift), shift.usual, shift.during, shift.conversations),
                *(
                    "; ".join(clusters) or None,
                    places.get("topic", shift.topic),
                    places.get("action"),
                ),
                _release_before(shift, histories[agent]) if agent in histories else None,
                is_confirmed if shift.signal == "ungrounded" else None,
                own["session_id"].sort().head(most).to_list(),
            )
        )
    return pl.DataFrame(rows, schema=SHIFTS, orient="row").sort("started_at", "agent", "signal")


def _affected(shift: Found, most: int) -> list[int]:
    """Those to look up: a few for examples, or all where people's labels count."""
    if shift.items is None:
        return []
    ids = shift.items.filter("is_affected")["conversation"]
    return (ids if shift.signal == "ungrounded" else ids.tail(most)).to_list()


def _levels(shift: Found) -> str:
    if shift.signal == "traffic":
        return f"{shift.during:,.1f} sessions an hour, usually {shift.usual:,.1f}"
    within = f" in {shift.topic}" if shift.topic else ""
    if shift.signal == "latency":
        return (
            f"a typical wait{within} of {duration(shift.during)}, usually {duration(shift.usual)}"
        )
    return (
        f"{percent(shift.during)} of conversations{within} {shift.event}, "
        f"usually {percent(shift.usual)}"
    )


def _clusters(shift: Found) -> Iterator[tuple[str, str]]:
    if shift.items is None:
        return
    for column in ("version", "topic", "action", "channel", "language"):
        if column not in shift.items:
            continue
        known = shift.items.drop_nulls(column)
        affected = known.filter("is_affected")[column]
        if affected.is_empty():
            continue
        value = affected.mode().sort()[0]
        share, usual = ((names == value).sum() / len(names) for names in (affected, known[column]))
        noise = sqrt(usual * (1 - usual) / len(affected))
        stands_out = share - usual >= max(CLUSTER_EXCESS, CLUSTER_Z * noise)
        # The action is worth naming even when it is the agent's only one.
        if share >= CLUSTER_SHARE and (stands_out or column == "action"):
            yield column, value


def _release_before(shift: Found, history: History) -> str | None:
    """The start is an estimate, so a release slightly after it counts too."""
    versions = (
        history.conversations.drop_nulls("version")
        .unique("version", keep="first", maintain_order=True)
        .slice(1)
    )
    slack = min(RELEASE_LEAD, (shift.last_at - shift.started_at) / 10)
    span = shift.started_at - RELEASE_LEAD, shift.started_at + slack
    near = versions.filter(pl.col("started_at").is_between(*span))["version"]
    return near[-1] if len(near) else None
