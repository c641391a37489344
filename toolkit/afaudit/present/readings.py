"""How an indicator reads in words."""

from dataclasses import dataclass

from afaudit.audits.core.result import AuditResult, Indicator, Verdict
from afaudit.words import count, number, percent, target_percent


@dataclass(frozen=True)
class Reading:
    """An indicator in words."""

    label: str
    agent: str
    value: str
    basis: str
    spread: str
    target: str
    verdict: Verdict | None
    note: str


def read(indicator: Indicator) -> Reading:
    measure = indicator.measure
    unit, is_rate = measure.unit, measure.unit is percent
    value, low, high = indicator.value, indicator.low, indicator.high
    if value is None:
        shown = "–" if low is None else f"at least {unit(low)}"
    else:
        shown = percent(value, beside=indicator.target) if is_rate else unit(value)
    basis = "" if indicator.denominator is None else count(indicator.denominator, measure.noun)
    # Labels are weighted, so their counts would not give the rate beside them.
    if is_rate and indicator.denominator and measure.noun != "label":
        basis = f"{indicator.numerator:,.0f} of {basis}"
    elif unit is number and basis:
        basis = f"in {basis}"
    has_spread = low is not None and high is not None and unit(low) != unit(high)
    target = indicator.target
    return Reading(
        label=f"{measure.label}: {indicator.topic}" if indicator.topic else measure.label,
        agent=indicator.agent or "All agents",
        value=shown,
        basis=basis,
        spread=f"{unit(low or 0)} to {unit(high or 0)}" if has_spread else "",
        target="" if target is None else (target_percent if is_rate else unit)(target),
        verdict=indicator.verdict,
        note=indicator.note or "",
    )


def headlines(result: AuditResult) -> list[Indicator]:
    """The main figures, and any other that has a verdict."""
    return [
        indicator
        for indicator in result.indicators
        if indicator.measure.is_headline or indicator.verdict
    ]
