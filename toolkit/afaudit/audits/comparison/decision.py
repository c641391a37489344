"""Decides between two versions from their conversations. It reads no store."""

from collections.abc import Mapping
from datetime import timedelta

import polars as pl

from afaudit.audits.behaviour.detection import codes
from afaudit.audits.behaviour.history import History
from afaudit.audits.comparison import blame
from afaudit.audits.comparison.criteria import CRITERIA, SUCCESS, Criterion
from afaudit.audits.comparison.result import (
    INCIDENTS,
    MEASURES,
    NEW_ERRORS,
    NO_WORSE,
    WORSE,
    Decision,
    Outcome,
)
from afaudit.database import Row
from afaudit.stats.sequential import Contrast
from afaudit.words import count

# Each side is taken from the release outwards, for this long or this many, whichever is more.
REACH, ENOUGH = timedelta(days=28), 5000
GROWTHS = [1.25**step for step in range(1, 50)]
FEWEST_NEW_ERRORS = 2

type Contrasts = Mapping[Criterion, Contrast | None]


def sides(history: History, old: str, new: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The conversations that speak for each version."""
    rows = history.only(pl.col("version").is_in([old, new])).with_results()
    day = pl.col("started_at").dt.epoch("d")
    rows = rows.with_columns(
        is_failure=~pl.col("is_success"),
        day=day - day.min(),
        group=codes(rows.with_columns(pl.col("channel").fill_null("")), ("topic", "channel")),
    )
    # Of two versions in the other order, it is the old one's release that parts them.
    starts = rows.unique("version", keep="first", maintain_order=True)["started_at"]
    distance = (pl.col("started_at") - starts.last()).abs()
    is_near = (distance <= REACH) | (distance.rank("ordinal") <= ENOUGH)
    return rows.filter(version=old).filter(is_near), rows.filter(version=new).filter(is_near)


def decide(
    history: History,
    names: tuple[str, str, str],
    activity: pl.DataFrame,
    margin: float,
    unseen: float = 0,
    doubt: str | None = None,
) -> Outcome:
    """`names` are the agent's and the two versions'. A `doubt` rules out `keep`."""
    _, old_name, new_name = names
    whole = sides(history, old_name, new_name)
    rulings = [
        (ruling, reached)
        for ruling in blame.rulings(history, activity)
        if (reached := sum(len(side.filter(ruling.touches)) for side in whole))
    ]
    left_out = [ruling for ruling, _ in rulings if ruling.is_left_out]
    old, new = (side.filter(*(~ruling.touches for ruling in left_out), True) for side in whole)
    contrasts = {
        criterion: criterion.contrast(old, new)
        for criterion in CRITERIA
        if criterion is SUCCESS or _is_common(criterion, old, new)
    }
    statuses = {
        criterion: criterion.status(found, margin, unseen) for criterion, found in contrasts.items()
    }
    rows = {
        criterion: _row(criterion, contrasts.get(criterion), (old, new), whole)
        | {"status": statuses.get(criterion, "too rare to compare")}
        for criterion in CRITERIA
    }
    if any(ruling.is_lasting for ruling in left_out):
        doubt = "an incident is still going, and may have nothing to do with the release"

    decision: Decision = "wait"
    more = None
    if worse := [criterion for criterion, status in statuses.items() if status == WORSE]:
        decision, reason = "roll_back", _harm(names, {own: rows[own] for own in worse})
    elif doubt:
        reason = f"No harm is shown so far, but {doubt}."
    elif set(statuses.values()) == {NO_WORSE}:
        decision = "keep"
        reason = (
            f"{count(len(new), 'conversation')} rule out that {new_name} costs {margin * 100:g} "
            "points of success, triples a signal or is half again as slow."
        )
    else:
        is_beside = len(new) > 0 and old["started_at"].ge(new["started_at"][len(new) // 2]).any()
        more = _more_needed(contrasts, len(new), margin, unseen, is_beside=is_beside)
        unsettled = ", ".join(own.name for own, status in statuses.items() if status != NO_WORSE)
        reason = f"Harm is neither shown nor ruled out in {unsettled}. " + (
            f"It will take about {more:,} more conversations."
            if more
            else _why_never(contrasts, old_name, len(old), len(new), unseen / margin)
        )
    incidents = [vars(ruling) | {"conversations": reached} for ruling, reached in rulings]
    return Outcome(
        *names,
        decision,
        reason,
        pl.DataFrame(list(rows.values()), schema=MEASURES),
        more,
        _new_errors(old, new),
        pl.DataFrame(incidents, schema=INCIDENTS),
    )


def _is_common(criterion: Criterion, *both: pl.DataFrame) -> bool:
    """A signal that hardly applies, such as actions for an agent with none, is left out."""
    return all(len(criterion.rows(side)) > len(side) / 10 for side in both)


def _row(
    criterion: Criterion,
    found: Contrast | None,
    counted: tuple[pl.DataFrame, pl.DataFrame],
    whole: tuple[pl.DataFrame, pl.DataFrame],
) -> Row:
    row: Row = {"measure": criterion.name}
    for name, side, with_incidents in zip(("old", "new"), counted, whole, strict=True):
        value = criterion.value(side)
        row |= {name: criterion.shown(value), f"{name}_value": value}
        row[f"{name}_count"] = len(criterion.rows(side))
        row[f"{name}_with_incidents"] = criterion.shown(criterion.value(with_incidents))
    if found:
        change = criterion.change(found)
        row |= {"change": criterion.shown_change(change), "change_value": change}
    return row


def _harm(names: tuple[str, str, str], worse: Mapping[Criterion, Row]) -> str:
    _, old, new = names
    (criterion, row), *others = worse.items()
    also = f", and is also worse in {', '.join(own.name for own, _ in others)}" if others else ""
    return (
        f"{new} {criterion.harm} than {old}, beyond chance: {row['new']} against {row['old']}, in "
        f"{row['new_count']:,} and {row['old_count']:,} conversations{also}."
    )


def _more_needed(
    contrasts: Contrasts, size: int, margin: float, unseen: float, *, is_beside: bool
) -> int | None:
    """If the figures stay as they are. The old version gains data only while it runs beside."""
    for growth in GROWTHS if all(contrasts.values()) else ():
        statuses = {
            criterion.status(found.grown(growth if is_beside else 1, growth), margin, unseen)
            for criterion, found in contrasts.items()
            if found
        }
        if WORSE in statuses or statuses == {NO_WORSE}:
            more = max(size * (growth - 1), 10)
            return int(float(f"{more:.2g}"))
    return None


def _why_never(contrasts: Contrasts, old: str, old_size: int, new_size: int, unseen: float) -> str:
    if unseen >= 0.5:
        return "Too many of the new version's conversations lack rows or are still pending."
    if not all(contrasts.values()) and new_size <= old_size:
        return "It will take some hundreds of conversations, unless the harm is large."
    return (
        f"{old} has only {count(old_size, 'conversation')}, so more of the new version can show "
        "harm but is unlikely to rule it out."
    )


def _new_errors(old: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """Ways to fail that the old version never had."""
    kinds = {"topic": "failed_topic", "step": "failed_step", "reason": "failure"}
    before, after = (side.filter("has_failed_turn").select(**kinds) for side in (old, new))
    return (
        after.join(before.unique(), on=list(kinds), how="anti", nulls_equal=True)
        .group_by(*kinds)
        .agg(conversations=pl.len())
        .filter(pl.col("conversations") >= FEWEST_NEW_ERRORS)
        .cast(NEW_ERRORS)
        .sort(-pl.col("conversations"), *kinds)
    )
