"""How a rate, or a count of faults, gets its verdict."""

from dataclasses import replace

from afaudit.audits.result import Indicator, Verdict
from afaudit.stats.intervals import wilson_interval

WITHIN_NOISE = "within noise"
# With a greater share of something unrecorded, finding no fault in the rest is no pass.
MOST_UNSEEN = 0.1


def rate(
    name: str,
    part: int,
    whole: int,
    target: float | None = None,
    *,
    least: int = 30,
    agent: str | None = None,
) -> Indicator:
    """A share that should reach its target. Fewer than `least` cannot pass."""
    if not whole:
        return Indicator(name, agent, None, target=target, verdict="no_data" if target else None)
    low, high = wilson_interval(part, whole)
    measured = Indicator(name, agent, part / whole, part, whole, low, high, target)
    if target is None:
        return measured
    if high < target:
        return replace(measured, verdict="breach")
    if whole < least:
        return replace(measured, verdict="inconclusive", note=f"fewer than {least:,} to go on")
    if part / whole < target:
        return replace(measured, verdict="breach", note=WITHIN_NOISE)
    return replace(measured, verdict="pass")


def faults(name: str, number: int, among: int) -> Indicator:
    """A count whose target is zero."""
    if not number and not among:
        return Indicator(name, None, None, target=0, verdict="no_data")
    verdict: Verdict = "breach" if number else "pass"
    return Indicator(name, None, number, number, among or None, target=0, verdict=verdict)


def doubted(indicator: Indicator, doubt: str | None, applies: object = True) -> Indicator:
    """A pass becomes inconclusive where there is a doubt, and it applies."""
    is_undone = doubt and applies and indicator.verdict == "pass"
    return replace(indicator, verdict="inconclusive", note=doubt) if is_undone else indicator
