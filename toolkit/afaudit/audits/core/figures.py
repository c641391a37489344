"""What an audit measures, and the figures that it finds. Neither has a verdict."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from afaudit.stats.intervals import wilson_interval
from afaudit.stats.spans import Span

WITHIN_NOISE, NOT_MONITORED = "within noise", "not monitored"
# With a greater share of something unrecorded, finding no fault in the rest is no pass.
MOST_UNSEEN = 0.1
TRACES = ("sessions", "interactions", "messages", "steps")
STEP_RESULTS = ("interactions", "steps.api_name", "steps.output", "steps.error")


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    unit: Callable[[float], str]
    # What the denominator counts.
    noun: str
    _: KW_ONLY
    # A pass needs these, as `source` or `source.column`, for the whole window.
    reads: tuple[str, ...] = ()
    # A pass can do without these, but not with a part of them.
    uses: tuple[str, ...] = ()
    is_higher_better: bool = False
    # It is shown in the summary even without a verdict.
    is_headline: bool = False
    # Its counts are of a weighted sample, so they would not give the rate beside them.
    is_weighted: bool = False

    def of(self, value: float | None, *counts: Any, **others: Any) -> Figure:
        """A figure with no target. The counts are its numerator, denominator and interval."""
        return Figure(self, value, *counts, **others)

    def rate(
        self,
        part: int,
        whole: int,
        target: float | None = None,
        *,
        least: int = 30,
        agent: str | None = None,
    ) -> Figure:
        """A share that should reach its target. Fewer than `least` settle only a clear miss."""
        if not whole:
            return self.of(None, agent=agent).against(target)
        low, high = wilson_interval(part, whole)
        figure = self.of(part / whole, part, whole, low, high, agent=agent).against(target)
        if target is None or high < target:
            return figure
        if whole < least:
            return figure.unsettled(f"fewer than {least:,} to go on")
        return replace(figure, note=WITHIN_NOISE) if figure.is_missed else figure

    def faults(self, found: int, among: int) -> Figure:
        """A count whose target is zero."""
        return (self.of(found, found, among or None) if found or among else self.of(None)).against(
            0
        )


@dataclass(frozen=True)
class Figure:
    """One measurement. `agent` is None for the whole org."""

    measure: Measure = field(repr=False)
    value: float | None
    numerator: float | None = None
    denominator: float | None = None
    low: float | None = None
    high: float | None = None
    target: float | None = None
    agent: str | None = None
    topic: str | None = None
    note: str | None = None
    _: KW_ONLY
    # Whether it gets a verdict, and what it shows by itself: None if there is nothing to go by.
    is_judged: bool = field(default=False, repr=False)
    is_met: bool | None = field(default=None, repr=False)
    doubt: str | None = field(default=None, repr=False)
    # Sources beyond its measure's, and its window where that is not the audit's.
    reads: tuple[str, ...] = field(default=(), repr=False)
    window: Span | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def is_missed(self) -> bool:
        return self.is_met is False

    def against(self, target: float | None) -> Figure:
        """The figure held against a target, if there is one."""
        if target is None:
            return self
        is_met = None
        if self.value is not None:
            is_met = self.value >= target if self.measure.is_higher_better else self.value <= target
        return replace(self, target=target).settled(is_met)

    def settled(self, is_met: bool | None) -> Figure:
        """The figure with the outcome of the audit's own test, such as one of significance."""
        return replace(self, is_judged=True, is_met=is_met)

    def unsettled(self, reason: str | None) -> Figure:
        """The figure as one that shows neither a met nor a missed target."""
        return replace(self.settled(None), doubt=reason or "too little to go on")

    def doubted(self, reason: str | None, applies: object = True) -> Figure:
        """A met target no longer counts, where there is a reason and it applies."""
        return self.unsettled(reason) if reason and applies and self.is_met else self

    def reading(self, *sources: str) -> Figure:
        return replace(self, reads=(*self.reads, *sources))
