"""How an indicator reads in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from afaudit.audits.core.figures import NOT_MONITORED, WITHIN_NOISE
from afaudit.audits.core.result import AuditResult, Indicator, Verdict, distinct
from afaudit.words import count, number, percent, target_percent

EVERYONE, UNKNOWN = "All agents", "–"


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
    # The same wherever this figure is shown.
    key: str

    @property
    def sentence(self) -> str:
        """The figure, its target, and what limits it."""
        whose = "" if self.agent == EVERYONE else f" for {self.agent}"
        if self.value == UNKNOWN:
            return f"{self.label}{whose}: {self.note or 'there is nothing to go by'}."
        target = f", against a target of {self.target}" if self.target else ""
        return f"{self.label}{whose}: {self.value}{target}{self.note and f' ({self.note})'}."


def read(indicator: Indicator) -> Reading:
    measure = indicator.measure
    unit, is_rate = measure.unit, measure.unit is percent
    value, low, high = indicator.value, indicator.low, indicator.high
    if value is None:
        shown = UNKNOWN if low is None else f"at least {unit(low)}"
    else:
        shown = percent(value, beside=indicator.target) if is_rate else unit(value)
    basis = "" if indicator.denominator is None else count(indicator.denominator, measure.noun)
    if is_rate and indicator.denominator and measure.is_weighted:
        basis = f"a weighted estimate from {basis}"
    elif is_rate and indicator.denominator:
        basis = f"{indicator.numerator:,.0f} of {basis}"
    elif unit is number and basis:
        basis = f"in {basis}"
    has_spread = low is not None and high is not None and unit(low) != unit(high)
    target = indicator.target
    return Reading(
        label=f"{measure.label} ({indicator.topic})" if indicator.topic else measure.label,
        agent=indicator.agent or EVERYONE,
        value=shown,
        basis=basis,
        spread=f"{unit(low or 0)} to {unit(high or 0)}" if has_spread else "",
        target="" if target is None else (target_percent if is_rate else unit)(target),
        verdict=indicator.verdict,
        note=indicator.note or "",
        key=" ".join(filter(None, (measure.name, indicator.agent, indicator.topic))),
    )


def headlines(result: AuditResult) -> list[Indicator]:
    """The main figures, and any other that has a verdict."""
    return [own for own in distinct(result.indicators) if own.measure.is_headline or own.verdict]


def margin(indicator: Indicator) -> float:
    """How far it is on the good side of its target, as a share of the larger of the two."""
    value, target = indicator.value, indicator.target
    if value is None or target is None or value == target:
        return 0
    excess = (value - target) / max(abs(value), abs(target))
    return excess if indicator.measure.is_higher_better else -excess


def with_verdict(indicators: Sequence[Indicator], verdict: Verdict) -> list[Indicator]:
    """Where agents have the verdict, the org's sum of them says nothing more, and is left out."""
    found = [own for own in indicators if own.verdict == verdict and own.note != NOT_MONITORED]
    by_agent = {own.name for own in found if own.agent}
    return [own for own in found if own.agent or own.name not in by_agent]


def deciding(result: AuditResult) -> list[Indicator]:
    """The figures that give an audit its verdict: agents' before the org's, and worst first."""
    return sorted(
        with_verdict(result.indicators, result.verdict),
        key=lambda own: (own.agent is None, own.note == WITHIN_NOISE, margin(own)),
    )


def reason(result: AuditResult) -> str:
    """Why an audit has its verdict."""
    found = deciding(result)
    if not found:
        return next(iter(result.notes), "It gave no figure with a target.")
    others = {"breach": "miss their targets", "pass": "pass"}.get(result.verdict, "are unsettled")
    more = f" Another {len(found) - 1:,} figures {others}." if len(found) > 2 else ""
    return " ".join(read(own).sentence for own in found[: 1 if more else 2]) + more
