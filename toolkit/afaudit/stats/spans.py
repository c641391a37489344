"""Stretches of time, and runs in a series."""

from collections.abc import Iterable
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

Span = tuple[datetime, datetime]


def without(whole: Span, cuts: Iterable[Span]) -> list[Span]:
    """What is left of a span, in order. The cuts may overlap and reach outside it."""
    start, end = whole
    left = []
    for cut_start, cut_end in sorted(cuts):
        left.append((start, min(cut_start, end)))
        start = max(start, cut_end)
    return [(begin, finish) for begin, finish in [*left, (start, end)] if begin < finish]


def total_hours(spans: Iterable[Span]) -> float:
    return sum((end - start).total_seconds() for start, end in spans) / 3600


def runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Each unbroken run of true values, as a half-open range of positions."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
