"""Finds where a running total climbs."""

from collections.abc import Iterator

import numpy as np

from afaudit.stats.families import Floats


def climbs(gains: Floats, rise: float, fall: float) -> Iterator[tuple[int, int]]:
    """Half-open ranges over which the total rises by `rise` or more, and never falls by `fall`."""
    total = np.concatenate([[0], np.cumsum(gains)])
    place = 0
    while (start := _turn(total, place, rise, 1)) is not None:
        end = _turn(total, start, fall, -1)
        place = start + int(total[start:].argmax()) if end is None else end
        yield start, place


def _turn(total: Floats, start: int, height: float, sign: int) -> int | None:
    """The low point before the first rise of this height. With a sign of -1, the high point."""
    # Most turns are near, so the search starts small.
    size = 1024
    while True:
        part = sign * total[start : start + size]
        has_risen = part - np.minimum.accumulate(part) >= height
        if has_risen.any():
            return start + int(part[: has_risen.argmax()].argmin())
        if start + size >= len(total):
            return None
        size *= 4
