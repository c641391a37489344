"""Finds the stretches of a window that a source lacks, going by its rows alone."""

from datetime import datetime, timedelta

import polars as pl

from afaudit.audits.core.scope import Scope
from afaudit.database import Database, query, quote
from afaudit.stats.silences import find_silences
from afaudit.stats.spans import Span, union
from afaudit.tables import Table

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
# A day in another zone, or one on which the clocks change, has only this many whole hours.
SHORTEST_DAY = 23 * HOUR
# How far around the window to look for what is usual.
CONTEXT = 56 * DAY
# A source may begin or end with a pause this many times its longest usual one.
PAUSE_MARGIN, LONGEST_PAUSE = 1.5, 5 * DAY
# A source that pauses for this long keeps office hours. One that never pauses for the second
# length runs round the clock.
NIGHT, LULL = 8 * HOUR, 2 * HOUR


def find_holes(database: Database, scope: Scope, table: Table) -> list[Span]:
    is_synced, is_asked = table.name in scope.synced, scope.options.since or scope.options.until
    since, until = scope.since, min(scope.until, (is_synced and scope.newest_row_at) or scope.now)
    hours = _hours(database, scope, table)
    if hours.is_empty():
        return [(since, until)] if since < until else []
    pauses = list(zip(hours["last_at"][:-1], hours["first_at"][1:], strict=True))
    # The default window asks nothing of the time before a source begins.
    head = (since if scope.options.since else hours["first_at"][0], hours["first_at"][0])
    tail = (hours["last_at"][-1], until)
    limit = min(DAY, max(HOUR, (scope.until - since) / 10)) if is_asked else DAY
    shortest = min(limit, SHORTEST_DAY)

    # A pause is a hole if rows usually come then, going by like days.
    holes: list[Span] = []
    if not table.is_sporadic or len(hours) >= 24:
        for silence in find_silences(
            hours["hour_at"], hours["rows"], (head[0], until), scope.zone, shortest
        ):
            holes += (
                pause
                for pause in (head, tail, *(pauses if silence.length >= SHORTEST_DAY else ()))
                if pause[0] <= silence.started_at < pause[1]
            )
    lengths = sorted(end - start for start, end in pauses if (start, end) not in holes)
    usual = lengths[-1] if lengths else HOUR

    # Without like days, a pause is a hole if it is unlike any other, or simply too long.
    is_constant = len(lengths) >= 24 and lengths[-2] <= LULL
    for start, end in [] if table.is_sporadic else pauses:
        if (is_constant and end - start >= SHORTEST_DAY) or (
            is_asked and end - start > LONGEST_PAUSE
        ):
            holes.append((start, end))
    allowed = max(limit, min(PAUSE_MARGIN * usual, LONGEST_PAUSE))
    for start, end in (head, tail) if is_asked or table.is_trace else ():
        closed = _weekend(start, end, scope) if NIGHT <= usual < DAY else timedelta()
        if end - start - closed > allowed:
            holes.append((start, end))

    # A sync vouches for quiet times, unless other sources go on after the traces stop.
    holes = [hole for hole in holes if not is_synced or hole == tail]
    inside = ((max(start, since), min(end, until)) for start, end in union(holes))
    return [(start, end) for start, end in inside if end - start >= shortest]


def _hours(database: Database, scope: Scope, table: Table) -> pl.DataFrame:
    """Of the traces, only conversations that lack none of their rows count."""
    relation = "whole_conversations" if table.is_trace else quote(table.stored_as)
    time = "started_at" if table.is_trace else quote(table.time_column)
    return database.frame(
        query("audits/hours", table=relation, time=time),
        first_at=scope.since - CONTEXT,
        last_at=min(scope.until + CONTEXT, scope.now + DAY),
    )


def _weekend(start: datetime, end: datetime, scope: Scope) -> timedelta:
    """How much of the span's first week falls on a Saturday or Sunday."""
    moments = (start + hour * HOUR for hour in range(min((end - start) // HOUR, 7 * 24)))
    return sum(moment.astimezone(scope.zone).weekday() > 4 for moment in moments) * HOUR
