"""Cuts a span of time into windows."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from afaudit.errors import QueryTimeout, ReadInterrupted
from afaudit.sources.org.reader import MIN_TIME, Window
from afaudit.stats.spans import Span

FIRST_LENGTH = timedelta(days=7)
LONGEST = timedelta(days=366)
SHORTEST = timedelta(seconds=30)
# Each query is billed and each window is a checkpoint, so windows aim for this many rows.
AIMED_ROWS = 200_000
RESTARTS = 3


def window(span: Span, now: datetime) -> Window:
    """Leave the first and last windows open, to catch rows with wrong times."""
    return Window(span[0] if span[0] > MIN_TIME else None, span[1] if span[1] < now else None)


def walk(span: Span, oldest: datetime, read: Callable[[Span], int]) -> Iterator[Span]:
    """Read a span in windows, yielding each once it is whole. Nothing is expected before `oldest`.

    Windows grow while they hold few rows, and shrink when they hold many or time out.
    """
    start, end = span
    length, ceiling, restarts = FIRST_LENGTH, LONGEST, 0
    while start < end:
        busy_from = min(max(start, oldest), end)
        stop = min((busy_from + length).replace(microsecond=0), end)
        try:
            rows = read((start, stop))
        except QueryTimeout:
            if stop - busy_from <= SHORTEST:
                raise
            length = ceiling = (stop - busy_from) / 2
            continue
        except ReadInterrupted:
            if (restarts := restarts + 1) > RESTARTS:
                raise
            continue
        yield start, stop
        start, restarts = stop, 0
        # After a timeout the ceiling rises slowly, so that one busy hour does not slow the rest.
        ceiling = min(ceiling * (1.25 if rows else 2), LONGEST)
        if rows > AIMED_ROWS:
            length = max(length / 2, SHORTEST)
        elif rows < AIMED_ROWS / 4:
            length = min(length * 2, ceiling)
