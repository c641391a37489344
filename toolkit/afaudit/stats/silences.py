"""Finds stretches with no rows, at times that are usually busy."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from numpy.typing import NDArray

from afaudit.stats.runs import runs
from afaudit.stats.spans import Span

HOUR = timedelta(hours=1)
# With this many expected, chance alone gives none about once in 160,000 tries.
MIN_EXPECTED = 12
MIN_OTHER_DAYS = 2


@dataclass(frozen=True)
class Silence:
    """The usually busy part of a run of empty hours."""

    started_at: datetime
    ended_at: datetime
    expected: int
    # Of the whole run.
    length: timedelta
    is_ongoing: bool


def find_silences(
    hours: pl.Series, counts: pl.Series, span: Span, zone: ZoneInfo, shortest: timedelta = HOUR
) -> list[Silence]:
    """`counts` are of the rows in the `hours`, which are in order. The span's others have none."""
    first = hours[0] - max((hours[0] - span[0]) // HOUR, 0) * HOUR
    places = (hours - first).dt.total_hours().to_numpy()
    series = np.zeros(max(places[-1] + 1, (span[1] - first) // HOUR))
    series[places] = counts.to_numpy()
    local = pl.datetime_range(first, first + (len(series) - 1) * HOUR, HOUR, eager=True)
    local = local.dt.convert_time_zone(zone.key)
    days, clock = local.dt.date().cast(pl.Int64).to_numpy(), local.dt.hour().to_numpy()
    weekdays = (np.arange(days[0], days[-1] + 1) + 3) % 7  # 1 January 1970 was a Thursday.
    days = days - days[0]
    # Rows by day and hour of the day. Nothing is known of the time outside the rows.
    table = np.full((len(weekdays), 24), np.nan)
    known = slice(places[0], places[-1] + 1)
    table[days[known], clock[known]] = series[known]
    # A median is at most twice the mean, which quickly rules out most short runs.
    at_most = 3 * np.nansum(table, axis=0)[clock] / max((places[-1] - places[0]) / 24, 1)
    silences = []
    for start, end in runs(series == 0):
        length = (end - start) * HOUR
        if length < shortest or (end - start < 24 and at_most[start:end].sum() < MIN_EXPECTED):
            continue
        outside = table.copy()
        outside[days[start:end], clock[start:end]] = np.nan
        usual = np.concatenate(
            [
                _usual(outside[:, clock[start:end][days[start:end] == day]], weekdays, day)
                for day in np.unique(days[start:end])
            ]
        )
        if usual.sum() >= MIN_EXPECTED:
            busy = start + np.flatnonzero(usual)
            ends = first + int(busy[0]) * HOUR, first + int(busy[-1] + 1) * HOUR
            silences.append(Silence(*ends, int(usual.sum()), length, end == len(series)))
    return silences


def _usual(days: NDArray[np.float64], weekdays: NDArray[np.int64], own: int) -> NDArray[np.float64]:
    """The same hours of a middling like day: of weekdays or weekends, or of this day if quieter."""
    is_known = ~np.isnan(days)
    is_other = is_known.any(axis=1) & (np.arange(len(days)) != own)
    is_like = is_other & ((weekdays > 4) == (weekdays[own] > 4))
    if not is_like.any():
        return np.zeros(days.shape[1])
    middling = []
    for is_peer in (is_like, is_like & is_known.all(axis=1) & (weekdays == weekdays[own])):
        peers = sorted(np.nan_to_num(days[is_peer]), key=np.sum)
        middling += peers[(len(peers) - 1) // 2 :][:1]
    usual = np.asarray(min(middling, key=np.sum))
    # One busy day does not show what is usual.
    as_busy = np.nansum(days[is_other], axis=1) >= usual.sum() / 2
    return usual if as_busy.sum() >= MIN_OTHER_DAYS else np.zeros(days.shape[1])
