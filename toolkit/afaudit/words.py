"""Figures in words, the same in findings, on the terminal and on the page."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo


def percent(share: float, *, beside: float | None = None) -> str:
    """With as many decimals as it takes not to read as 0%, 100% or the target `beside` it."""
    for decimals in range(1, 6):
        if all(
            share == mark or round(share * 100, decimals) != round(mark * 100, decimals)
            for mark in (0, 1, share if beside is None else beside)
        ):
            break
    return f"{share:.{decimals}%}"


def target_percent(share: float) -> str:
    return f"{share * 100:g}%"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s"
    if seconds < 120 * 60:
        return f"{seconds / 60:.0f} min"
    if seconds < 72 * 3600:
        return f"{seconds / 3600:.1f} h"
    return f"{round(seconds / 86400, 1):g} days"


def between(start: datetime, end: datetime) -> str:
    return duration((end - start).total_seconds())


def when(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local.day} {local:%b %Y %H:%M %Z}"


def count(amount: float, noun: str) -> str:
    return f"{amount:,.0f} {noun}{'' if amount == 1 else 's'}"


def hours(value: float) -> str:
    return f"{value:,.1f} h" if value < 100 else f"{value:,.0f} h"


def minutes(value: float) -> str:
    return f"{value:,.1f} min" if value < 10 else f"{value:,.0f} min"


def number(value: float) -> str:
    return f"{value:,.0f}"


def plain_words(code: str) -> str:
    """One of our own codes, such as `llm_unavailable`, as a reader would say it."""
    return " ".join("model" if word == "llm" else word for word in code.split("_"))


def listed(names: Sequence[str], most: int = 3) -> str:
    """As "a, b and c". Those past the most are counted."""
    *first, last = (
        [*names[: most - 1], f"{len(names) - most + 1:,} others"] if len(names) > most else names
    )
    return f"{', '.join(first)} and {last}" if first else last
