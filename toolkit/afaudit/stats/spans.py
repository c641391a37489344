"""Stretches of time."""

from collections.abc import Iterable
from datetime import datetime

type Span = tuple[datetime, datetime]


def without(whole: Span, cuts: Iterable[Span]) -> list[Span]:
    """Subtract the cuts from a span. They may overlap and reach outside it."""
    start, end = whole
    left = []
    for cut_start, cut_end in sorted(cuts):
        left.append((start, min(cut_start, end)))
        start = max(start, cut_end)
    return [(begin, finish) for begin, finish in [*left, (start, end)] if begin < finish]


def total_hours(spans: Iterable[Span]) -> float:
    return sum((end - start).total_seconds() for start, end in spans) / 3600


def union(spans: Iterable[Span]) -> list[Span]:
    """Merge spans that overlap or touch, in order."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged
