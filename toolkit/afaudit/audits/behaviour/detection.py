"""Puts each of an agent's signals through the shift search, and joins what is one shift."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from math import log
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from afaudit.audits.behaviour.history import History
from afaudit.audits.behaviour.settings import Behaviour
from afaudit.audits.behaviour.signals import LATENCY, SIGNALS, Signal
from afaudit.stats.families import Floats
from afaudit.stats.shifts import FEWEST_ITEMS, Shift, find_shifts
from afaudit.stats.usual import Codes, Series

# The search is tuned to a tripled rate and a doubled wait.
RISE, SLOWDOWN = log(3), log(2)
FEWEST_SLOW = 8
# A topic with no conversation for this long is gone, and its shift with it.
GONE_AFTER = timedelta(days=7)
# The usual wait is shown as the median of this many conversations before the shift.
WAITS_BEFORE = 500


@dataclass(frozen=True)
class Found:
    """A shift in the agent's terms. Its levels are shares, seconds, or sessions an hour."""

    signal: str
    change: str
    event: str
    started_at: datetime
    last_at: datetime
    is_over: bool
    usual: float
    during: float
    conversations: int
    # The topic that it is limited to, and the items of its time, with `is_affected`.
    topic: str | None = None
    items: pl.DataFrame | None = None


def detect(
    history: History, zone: ZoneInfo, settings: Behaviour, signals: Iterable[Signal] = SIGNALS
) -> list[Found]:
    """The shifts of the signals that conversations carry, which are all but traffic."""
    history = history.without_failures()
    return _joined(
        [found for signal in signals for found in _shifts(signal, history, zone, settings)]
    )


def clock_of(moments: pl.Series, zone: ZoneInfo) -> Floats:
    """Local times, in seconds since 1970."""
    local = moments.dt.convert_time_zone(zone.key).dt.replace_time_zone(None)
    return (local.dt.epoch("us") / 1e6).to_numpy()


def _shifts(
    signal: Signal, history: History, zone: ZoneInfo, settings: Behaviour
) -> Iterator[Found]:
    items = signal.items(history)
    if items.is_empty():
        return
    values, weights = items["value"].to_numpy(), items["weight"].to_numpy()
    series = Series(
        signal.family,
        clock_of(items["started_at"], zone),
        values * weights,
        weights,
        codes(items, signal.group),
        codes(items, ("channel",)) * (items["channel"].n_unique() > 1),
        # A new topic may be made for handoffs or be slow, but none is made for refusing.
        accepts_new_groups=signal.name != "refusals",
    )

    def matters(shift: Shift, _: Floats) -> bool:
        if signal is not LATENCY:
            shown_in = items["conversation"].gather(shift.items[values[shift.items] > 0])
            is_many = shown_in.n_unique() >= FEWEST_ITEMS
            return is_many and shift.effect >= log(settings.least_rise)
        # Users must really wait longer, and most of them, not a few for very long.
        usual, during = _typical_waits(items, series, shift)
        slowdown = min(shift.effect, log(during / usual))
        return len(shift.items) >= FEWEST_SLOW and slowdown >= log(settings.least_slowdown)

    for shift in find_shifts(series, SLOWDOWN if signal is LATENCY else RISE, matters):
        first, last = shift.items[[0, -1]].tolist()
        if signal is LATENCY:
            usual, during = _typical_waits(items, series, shift)
            is_affected = pl.col("log_wait") > log(usual * during) / 2
        else:
            # A conversation is several items where several actions are due in it.
            ids = items["conversation"].gather(shift.items)
            share = shift.expected / weights[shift.items].sum()
            usual = min(float(share) * len(ids) / ids.n_unique(), 1)
            during = ids.filter(values[shift.items] > 0).n_unique() / ids.n_unique()
            # The search allows for a first event, but a spotless past is shown as it was.
            usual = usual if values[:first].any() else 0
            is_affected = pl.col("value") > 0
        own = items[first : last + 1].with_columns(
            is_affected=is_affected
            & pl.Series((series.group[first : last + 1] == shift.group) | (not shift.group))
        )
        newest = np.flatnonzero((series.group == shift.group) | (not shift.group))[-1]
        age = history.conversations["started_at"][-1] - items["started_at"][int(newest)]
        yield Found(
            signal.name,
            signal.change,
            signal.event,
            own["started_at"][0],
            own["ended_at"][-1],
            shift.is_over or (bool(shift.group) and age > GONE_AFTER),
            usual,
            during,
            own.filter("is_affected")["conversation"].n_unique(),
            own["topic"][0] if shift.group else None,
            own,
        )


def codes(items: pl.DataFrame, columns: tuple[str, ...]) -> Codes:
    """Numbers from 1 for the values of these columns, and 0 where one is null."""
    names = items.select(pl.concat_str(columns, separator="\0")).to_series()
    known = pl.Enum(names.drop_nulls().unique().sort())
    return (names.cast(known).to_physical().cast(pl.Int64) + 1).fill_null(0).to_numpy()


def _typical_waits(items: pl.DataFrame, series: Series, shift: Shift) -> tuple[float, float]:
    """The median wait in seconds, before the shift and during it."""
    waits, first = items["log_wait"].to_numpy(), shift.items[0]
    before = waits[:first][series.group[:first] == shift.group] if shift.group else waits[:first]
    during = float(np.exp(np.median(waits[shift.items])))
    return float(np.exp(np.median(before[-WAITS_BEFORE:]))) if len(before) else during, during


def _joined(shifts: list[Found]) -> list[Found]:
    """One shift can be seen in several ways, and in a topic as well as in the whole agent."""

    def breadth(shift: Found) -> float:
        # A topic's view comes first if no other topic has one, and it holds most of the whole.
        topics = {other.topic for other in shifts if _overlap(shift, other)} - {None}
        return shift.conversations * (1.5 if topics == {shift.topic} else 1)

    kept: list[Found] = []
    for shift in sorted(shifts, key=breadth, reverse=True):
        for place, other in enumerate(kept):
            are_apart = shift.topic and other.topic and shift.topic != other.topic
            if _overlap(shift, other) and not are_apart:
                outlasts = shift.last_at - other.last_at > (other.last_at - other.started_at) / 4
                if outlasts and not shift.is_over:
                    kept[place] = replace(other, last_at=shift.last_at, is_over=False)
                break
        else:
            kept.append(shift)
    return kept


def _overlap(one: Found, other: Found) -> bool:
    """Whether they are of one signal, and share half of the shorter one's time."""
    shared = min(one.last_at, other.last_at) - max(one.started_at, other.started_at)
    shorter = min(one.last_at - one.started_at, other.last_at - other.started_at)
    return one.signal == other.signal and shared >= shorter / 2
