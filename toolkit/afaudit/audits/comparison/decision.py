"""Decides between two versions from their conversations. It reads no store."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

import polars as pl

from afaudit.audits.behaviour.detection import codes
from afaudit.audits.behaviour.history import History
from afaudit.audits.behaviour.signals import is_stock_reply
from afaudit.audits.comparison import blame
from afaudit.audits.comparison.criteria import CRITERIA, FEWEST, SUCCESS, Criterion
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
from afaudit.words import count, when

# Each side is taken from the release outwards, for this long or this many, whichever is more.
REACH, ENOUGH = timedelta(days=28), 5000
GROWTHS = [1.25**step for step in range(1, 50)]
FEWEST_NEW_ERRORS = 2

type Sides = tuple[pl.DataFrame, pl.DataFrame]
type Contrasts = Mapping[Criterion, Contrast | None]


def sides(history: History, old: str, new: str) -> Sides:
    """The conversations that speak for each version."""
    rows = history.only(pl.col("version").is_in([old, new])).with_results()
    day = pl.col("started_at").dt.epoch("d")
    # A topic that only one version has came or went with the release, so it must count. It is set
    # against the whole of the other side.
    topic = pl.when(pl.col("version").n_unique().over("topic") > 1).then("topic")
    kinds = rows.select(topic, pl.col("channel").fill_null(""))
    rows = rows.with_columns(
        is_stock_reply(),
        is_failure=~pl.col("is_success"),
        day=day - day.min(),
        group=codes(kinds, ("topic", "channel")),
    )
    # The later of the two versions' first conversations is the release that parts them.
    starts = rows.unique("version", keep="first", maintain_order=True)["started_at"]
    distance = (pl.col("started_at") - starts.last()).abs()
    is_near = (distance <= REACH) | (distance.rank("ordinal") <= ENOUGH)
    return rows.filter(version=old).filter(is_near), rows.filter(version=new).filter(is_near)


@dataclass(frozen=True)
class Question:
    agent: str
    old: str
    new: str
    history: History
    # The other agents' judged and failed conversations, by five minutes.
    activity: pl.DataFrame
    margin: float
    zone: ZoneInfo
    # How much more of the new version could not be judged, and anything else that rules out `keep`.
    unseen: float = 0
    doubt: str | None = None


def decide(question: Question) -> Outcome:
    history = question.history
    whole = sides(history, question.old, question.new)
    rulings = blame.rulings(history, question.activity)
    outcome = _weigh(question, whole, rulings)
    # The search for shifts is slow, so it is made only where one could take the blame.
    worse = outcome.measures.filter(status=WORSE)["measure"]
    shifts = [
        ruling
        for criterion in CRITERIA
        if criterion is not SUCCESS and criterion.name in worse
        for ruling in blame.shift_rulings(history, criterion, whole, question.zone)
    ]
    return _weigh(question, whole, rulings + shifts) if shifts else outcome


def _weigh(question: Question, whole: Sides, rulings: list[blame.Ruling]) -> Outcome:
    reached = {own: sum(len(side.filter(own.touches)) for side in whole) for own in rulings}
    left_out = [ruling for ruling in rulings if ruling.is_left_out and reached[ruling]]
    old, new = (side.filter(*(~ruling.touches for ruling in left_out), True) for side in whole)
    contrasts = {
        criterion: criterion.contrast(old, new)
        for criterion in CRITERIA
        if criterion is SUCCESS or _is_common(criterion, old, new)
    }
    statuses = {
        criterion: criterion.status(found, question.margin, question.unseen)
        for criterion, found in contrasts.items()
    }
    rows = {
        criterion: _row(criterion, contrasts.get(criterion), (old, new), whole)
        | {"status": statuses.get(criterion, "too rare to compare")}
        for criterion in CRITERIA
    }
    lasting = next((ruling for ruling in left_out if ruling.is_lasting), None)

    decision: Decision = "wait"
    more = None
    if worse := [criterion for criterion, status in statuses.items() if status == WORSE]:
        decision, reason = "roll_back", _harm(question, {own: rows[own] for own in worse})
    elif lasting:
        reason = (
            f"The {lasting.what} that began on {when(lasting.started_at, question.zone)} still "
            f"lasts. Nothing ties it to the release, but it must end before {question.new} is kept."
        )
    elif question.doubt:
        reason = f"No harm is shown so far, but {question.doubt}."
    elif set(statuses.values()) == {NO_WORSE}:
        decision = "keep"
        reason = (
            f"{count(len(new), 'conversation')} rule out that {question.new} costs "
            f"{question.margin * 100:g} points of success, or is much worse in any signal."
        )
    else:
        more = _more_needed(question, contrasts, old, new)
        unsettled = ", ".join(own.name for own, status in statuses.items() if status != NO_WORSE)
        outlook = f"It will take about {more:,} more conversations." if more else None
        reason = (
            f"Harm is neither shown nor ruled out in {unsettled}. "
            f"{outlook or _why_unknown(question, len(old), len(new))}"
        )
    incidents = [vars(own) | {"conversations": size} for own, size in reached.items() if size]
    return Outcome(
        question.agent,
        question.old,
        question.new,
        decision,
        reason,
        pl.DataFrame(list(rows.values()), schema=MEASURES),
        more,
        _new_errors(old, new),
        pl.DataFrame(incidents, schema=INCIDENTS).sort("started_at"),
    )


def _is_common(criterion: Criterion, *both: pl.DataFrame) -> bool:
    """A signal that hardly applies, such as actions for an agent with none, is left out."""
    return all(len(criterion.rows(side)) > len(side) / 10 for side in both)


def _row(
    criterion: Criterion,
    found: Contrast | None,
    counted: Sides,
    whole: Sides,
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


def _harm(question: Question, worse: Mapping[Criterion, Row]) -> str:
    old, new = question.old, question.new
    (criterion, row), *others = worse.items()
    also = f", and is also worse in {', '.join(own.name for own, _ in others)}" if others else ""
    return (
        f"{new} {criterion.harm} than {old}, beyond chance: {row['new']} against {row['old']}, in "
        f"{row['new_count']:,} and {row['old_count']:,} conversations{also}."
    )


def _more_needed(
    question: Question, contrasts: Contrasts, old: pl.DataFrame, new: pl.DataFrame
) -> int | None:
    """If the figures stay as they are. The old version gains data only while it runs beside."""
    if not all(contrasts.values()):
        return None
    is_beside = old["started_at"][-1] >= new["started_at"][len(new) // 2]
    for growth in GROWTHS:
        statuses = {
            criterion.status(
                found.grown(growth if is_beside else 1, growth), question.margin, question.unseen
            )
            for criterion, found in contrasts.items()
            if found
        }
        if WORSE in statuses or statuses == {NO_WORSE}:
            return int(float(f"{max(len(new) * (growth - 1), 10):.2g}"))
    return None


def _why_unknown(question: Question, old_size: int, new_size: int) -> str:
    if question.unseen >= question.margin / 2:
        return f"Too many of {question.new}'s conversations lack rows or are still pending."
    if new_size < FEWEST * 10 < old_size:
        return "It will take some hundreds of conversations, unless the harm is large."
    return (
        f"{question.old} has only {count(old_size, 'conversation')}, so more of {question.new} can "
        "show harm but is unlikely to rule it out."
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
