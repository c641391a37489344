"""What is usual for each item of a series, given its past, its kind, its hour and its weekday."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from afaudit.stats.families import COUNT, MEAN, TINY, Family, Floats

type Codes = NDArray[np.intp]
type Flags = NDArray[np.bool_]

DAY, HOUR = 86400, 3600
# The past fades, so that what is usual can follow a slow change. Rare events fade more slowly.
HALF_LIFE_DAYS, HALF_LIFE_EVENTS = 21, 50
# It takes about this many events to show that a group, an hour or a day differs from the rest.
GROUP_PRIOR, CYCLE_PRIOR, DAY_PRIOR = 3.0, 6.0, 10.0
# A group with fewer earlier items is new, and has only today to go by.
FEWEST_EARLIER = 20
WARM_UP, WARM_UP_ITEMS = 2 * DAY, 60
RECENT_DAYS = 42
NO_GROUP = 0


@dataclass(frozen=True)
class Series:
    """One signal's items in time order. `clock` is local time, in seconds since 1970."""

    family: Family
    clock: Floats
    observed: Floats
    weight: Floats
    # A topic or the like, numbered from 1. It is NO_GROUP where the signal itself hid the topic.
    group: Codes
    channel: Codes
    # Whether a new group may differ from the rest from its first day, and be taken as it comes.
    accepts_new_groups: bool = True

    @cached_property
    def date(self) -> Codes:
        # In some zones the clocks go back across midnight.
        return np.maximum.accumulate(self.clock // DAY).astype(np.intp)

    @cached_property
    def day(self) -> Codes:
        return self.date - int(self.date[0])

    @cached_property
    def warm_up(self) -> int:
        """So many first items only teach. A few lucky hours would make all the rest a shift."""
        return max(int(self.clock.searchsorted(self.clock[0] + WARM_UP)), WARM_UP_ITEMS)

    @cached_property
    def is_early(self) -> Flags:
        """Likewise the first items of a group that came later."""
        flags = np.zeros(len(self.group), bool)
        if self.accepts_new_groups:
            known = [NO_GROUP, *np.unique(self.group[: self.warm_up])]
            for group in np.setdiff1d(np.flatnonzero(np.bincount(self.group)), known):
                flags[np.flatnonzero(self.group == group)[:FEWEST_EARLIER]] = True
        return flags


def by_cell(rows: Codes, columns: Codes, *values: Floats | Flags) -> Floats:
    """For each of the values, a table of its sums."""
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    cells = rows * shape[1] + columns
    return np.stack([np.bincount(cells, value, np.prod(shape)).reshape(shape) for value in values])


def expected_of(series: Series, learned: Flags) -> Floats:
    """The expected total of each item. Only the `learned` items teach what is usual."""
    is_count = series.family is COUNT
    level = series.observed.sum() / series.weight.sum() if is_count else _level_of(series, learned)
    expected = level * series.weight
    # 1 January 1970 was a Thursday.
    week, weekday = np.divmod(series.date + 3, 7)
    week, hour = week - week[0], (series.clock % DAY // HOUR).astype(np.intp)
    cycles = [(series.day, hour), (week, weekday // 5)]
    if is_count:
        cycles += [(week, weekday), (week, weekday * 24 + hour)]
    for period, slot in cycles:
        expected = _with_cycle(series, learned, expected, period, slot)
    return expected * _busyness(series, learned, expected)[series.day] if is_count else expected


def _busyness(series: Series, learned: Flags, expected: Floats) -> Floats:
    """How busy each day is. Traffic can triple overnight and fall back, which no mean follows.

    A day is as busy as it shows itself to be, and at least as busy as a typical recent day. After
    a quieter day, a campaign may have ended, so then the floor is a quiet recent day.
    """
    observed, due, whole = (
        np.bincount(series.day, values)
        for values in (series.observed * learned, expected * learned, expected)
    )
    levels, recent = np.ones(len(due)), []
    typical = previous = quiet = 1.0
    for day in range(len(due)):
        own = (observed[day] + DAY_PRIOR) / (due[day] + DAY_PRIOR / typical)
        levels[day] = max(own, quiet, min(previous, typical))
        if due[day] > whole[day] / 2:
            recent.append(previous := own)
            ranked = sorted(recent[-RECENT_DAYS:])
            quiet, typical = ranked[len(ranked) // 4], ranked[len(ranked) // 2]
    return levels


def _level_of(series: Series, learned: Flags) -> Floats:
    """Going by earlier days: of all items, then of the item's group, then of its channel too."""
    family, is_grouped = series.family, series.group != NO_GROUP
    observed, weight = _earlier(series, learned, np.zeros_like(series.group))
    whole = _level(family, observed, weight)
    if not is_grouped.any():
        return whole
    observed, grouped_weight = _earlier(series, learned, is_grouped.astype(np.intp))
    level = grouped = _level(family, observed, grouped_weight)
    _, pairs = np.unique(series.channel * len(level) + series.group, return_inverse=True)
    for kind in (series.group, pairs)[: 1 + series.channel.any()]:
        observed, own = _earlier(series, learned, kind, is_group=True)
        # A group that is plainly unlike the rest is not pulled towards them.
        prior = GROUP_PRIOR / (1 + (family.surprise(observed, level * own, own) / 3) ** 4)
        effect = family.effect(observed, level * own, own, prior)
        level = family.moved(level, np.ones(1), effect)
    # An item with no group could have been of any, so it gets the level of the whole. The others
    # differ from that by as much as their group does, for the share of items that have one.
    share = np.minimum(grouped_weight / (weight + TINY), 1)
    level = whole + is_grouped * share * (level - grouped)
    return np.asarray(level if family is MEAN else level.clip(whole / 20, 1 - (1 - whole) / 20))


def _level(family: Family, observed: Floats, weight: Floats) -> Floats:
    # Half an event is added, since a spotless past does not make one impossible.
    return observed / (weight + TINY) if family is MEAN else (observed + 0.5) / (weight + 1)


def _earlier(series: Series, learned: Flags, kind: Codes, *, is_group: bool = False) -> Floats:
    """For each item, the faded totals of `observed` and `weight` for its kind before its day."""
    *sums, items = by_cell(
        series.day,
        kind,
        series.observed * learned,
        series.weight * learned,
        learned,
        np.ones(len(kind)),
    )
    daily = np.stack(sums, axis=1)
    # Nothing fades while a shift lasts, since nothing is learned then.
    rate = np.inf if series.family is MEAN else (series.observed.sum() + 1) / len(daily)
    half_life = max(HALF_LIFE_DAYS, HALF_LIFE_EVENTS / rate)
    fading = 0.5 ** (daily[:, 2] / np.maximum(items, 1) / half_life)
    past = np.zeros_like(daily)
    for day in range(1, len(daily)):
        past[day] = past[day - 1] * fading[day - 1] + daily[day - 1]
    if series.accepts_new_groups or not is_group:
        is_new = past[:, 2] < (np.maximum(daily[:, 2], FEWEST_EARLIER) if is_group else 1)
        past += daily * is_new[:, None]
    return np.stack([past[series.day, 0, kind], past[series.day, 1, kind]])


def _with_cycle(
    series: Series, learned: Flags, expected: Floats, period: Codes, slot: Codes
) -> Floats:
    """Adds each slot's effect, as the other periods show it. So only what recurs is usual."""
    family = series.family
    cells = by_cell(
        period, slot, *(values * learned for values in (series.observed, expected, series.weight))
    )
    # A slot is measured against the rest of its own period, whatever level that had.
    observed, usual, weight = cells.sum(axis=2, keepdims=True)
    cells[1] = family.moved(cells[1], cells[2], family.effect(observed, usual, weight, 1))
    observed, usual, weight = cells.sum(axis=1, keepdims=True) - cells
    effects = family.effect(observed, usual, weight, CYCLE_PRIOR)
    return family.moved(expected, series.weight, effects[period, slot])
