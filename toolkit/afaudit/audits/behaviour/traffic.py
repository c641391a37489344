"""The traffic signal: sessions that stop or collapse."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from math import log
from statistics import median, median_low
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from afaudit.audits.behaviour.detection import Found, clock_of
from afaudit.audits.behaviour.settings import Behaviour
from afaudit.stats.families import COUNT, Floats
from afaudit.stats.shifts import Shift, find_shifts
from afaudit.stats.usual import DAY, HOUR, Series

COLLAPSE = log(0.03)
FEWEST_MISSING, NEXT_TO_NONE = 10, 0.04
# A day with under this share of its traffic may be a holiday, which lasts at most this long.
HOLIDAY_SHARE, LONGEST_HOLIDAY = 0.45, 60 * HOUR
# In standard deviations.
BEYOND_A_HOLIDAY = 2.6
LIKE_DAYS, SHORTEST_NIGHT, LONGEST_CLOSURE = 6, 8 * HOUR, 3 * DAY


def detect(
    starts: pl.Series, horizon: datetime, zone: ZoneInfo, settings: Behaviour
) -> Iterator[Found]:
    """`starts` are of the agent's sessions, in order. All up to `horizon` are known."""
    if horizon - starts[0] < timedelta(days=1):
        return
    hours = pl.datetime_range(starts.dt.truncate("1h")[0], horizon, "1h", eager=True)[1:]
    marks = pl.concat([starts, hours, pl.Series([horizon], dtype=starts.dtype)], rechunk=True)
    order = marks.arg_sort()
    # Each mark is two items: the session that it may be, and then the wait for the next mark.
    moments = marks.gather(order.to_numpy().repeat(2))
    observed, weight = np.zeros((2, len(moments)))
    observed[::2] = order < len(starts)
    weight[:-1] = np.diff(moments.dt.epoch("us").to_numpy()) / 1e6
    clock, nothing = clock_of(moments, zone), np.zeros(len(moments), np.intp)
    series = Series(COUNT, clock, observed, weight, nothing, nothing)
    sessions = np.sort(clock[observed > 0])

    def usually(shift: Shift, margin: float = 0) -> float:
        first, last = shift.items[[0, -1]]
        start, end = clock[first] + margin, clock[last] + weight[last] - margin
        # The days after a long collapse may be part of it.
        is_short = end - start < (LONGEST_CLOSURE if shift.is_over else DAY)
        return _on_like_days(sessions, start, end, takes_later=is_short)

    def matters(shift: Shift, expected: Floats) -> bool:
        # A night or a weekend grows by an hour when the clocks change in another zone.
        like = usually(shift, HOUR if weight[shift.items].sum() > SHORTEST_NIGHT else 0)
        # In a campaign, like days from before it are too quiet to go by.
        usual, seen = min(like * 3, shift.expected), observed[shift.items].sum()
        # The first week may be a launch's, so only a stop counts then, and no fall.
        share = settings.collapse_share if series.day[shift.items[0]] >= 7 else NEXT_TO_NONE
        # A holiday can be very quiet, so a whole day must fall twice as far as part of one.
        day = series.day == np.bincount(series.day[shift.items], expected[shift.items]).argmax()
        is_quiet_day = observed[day].sum() < HOLIDAY_SHARE * expected[day].sum()
        if is_quiet_day and weight[shift.items].sum() <= LONGEST_HOLIDAY:
            share /= 2
            holiday = np.array([seen, settings.collapse_share * shift.expected, 0])
            if COUNT.surprise(*holiday) > -BEYOND_A_HOLIDAY:
                return False
        return bool(usual - seen >= FEWEST_MISSING and seen <= share * min(usual, like))

    for shift in find_shifts(series, COLLAPSE, matters):
        first, last = shift.items[[0, -1]].tolist()
        length, seen = weight[shift.items].sum() / HOUR, float(observed[shift.items].sum())
        usual = min(float(usually(shift)) * 3, shift.expected)
        yield Found(
            "traffic",
            "gets far fewer sessions" if seen else "gets no sessions",
            "did not start",
            moments[first],
            moments[min(last + 1, len(moments) - 1)],
            shift.is_over,
            usual / length,
            float(seen / length),
            round(usual - seen),
        )


def _on_like_days(sessions: Floats, start: float, end: float, *, takes_later: bool) -> float:
    """How many sessions usually start between these clock times. A pause that recurs has none.

    Each day of the span takes the lesser of two medians: of its own weekday, and of the nearest
    weekdays or weekend days.
    """
    total = 0.0
    days = np.arange(sessions[0] // DAY, sessions[-1] // DAY + 1)
    is_weekend = (days + 3) % 7 >= 5
    for day in range(int(start // DAY), int(end // DAY) + 1):
        opens, closes = (np.clip(edge - day * DAY, 0, DAY) + days * DAY for edge in (start, end))
        is_known = (opens >= sessions[0] // HOUR * HOUR) & (closes <= sessions[-1] + HOUR)
        is_like = is_known & ((closes <= start) | (opens >= end))
        is_like &= is_weekend == ((day + 3) % 7 >= 5)
        if not takes_later and (is_like & (days < day)).any():
            is_like &= days < day
        nearest = np.flatnonzero(is_like)[np.argsort(abs(days[is_like] - day), kind="stable")]
        counts = sessions.searchsorted(closes[nearest]) - sessions.searchsorted(opens[nearest])
        if len(counts):
            weekly = counts[(days[nearest] - day) % 7 == 0][:LIKE_DAYS].tolist()
            near = counts[:LIKE_DAYS].tolist()
            total += min(median(near), median(weekly)) if weekly else median_low(near)
    return total
