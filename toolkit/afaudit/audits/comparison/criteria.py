"""The measures on which two versions are compared, and how much harm matters in each."""

from dataclasses import dataclass, replace
from math import exp, log

import numpy as np
import polars as pl

from afaudit.audits.comparison.result import NO_WORSE, UNDECIDED, WORSE
from afaudit.stats.sequential import Contrast, Sample, contrast
from afaudit.stats.usual import NO_GROUP
from afaudit.words import duration, percent

# The 5% chance of a wrong roll-back: half goes to success, and the others share the rest.
SUCCESS_LEVEL, SIGNAL_LEVEL = 0.025, 0.025 / 7
# Keeping needs every measure to be cleared, so they need not share this one.
KEEP_LEVEL = 0.05
# Harm matters from here. To keep a version, the second figure of each pair must be ruled out.
RISE, MOST_RISE = 1.5, 3
SLOWDOWN, MOST_SLOWDOWN = 1.2, 1.5
FEWEST = 10


@dataclass(frozen=True)
class Criterion:
    """Success, or a signal that is a share. Its column is higher where things went worse."""

    name: str
    column: str
    # Completes "v2 ... than v1".
    harm: str
    # The behaviour audit's name for it, where that differs.
    signal: str | None = None

    def contrast(self, old: pl.DataFrame, new: pl.DataFrame) -> Contrast | None:
        """The frames have `group` and `day` numbers. None if there are too few to compare."""
        samples = []
        for side in (old, new):
            rows = self.rows(side)
            values = rows[self.column].cast(pl.Float64).to_numpy()
            samples.append(Sample(values, rows["group"].to_numpy(), rows["day"].to_numpy()))
        if min(len(sample.values) for sample in samples) < FEWEST:
            return None
        # With a wholly different set of channels, there is no common mix to go by.
        if np.isin(samples[1].group, samples[0].group).mean() < 0.5:
            samples = [replace(own, group=np.full_like(own.group, NO_GROUP)) for own in samples]
        return contrast(samples[0], samples[1], is_share=self is not LATENCY)

    def rows(self, side: pl.DataFrame) -> pl.DataFrame:
        """What failed counts against success, and not again in a signal."""
        rows = side.select("group", "day", "has_failed_turn", self.column).drop_nulls(self.column)
        return rows if self is SUCCESS else rows.remove("has_failed_turn")

    def status(self, found: Contrast | None, margin: float, unseen: float = 0) -> str:
        """`unseen` is the share of conversations that could all have gone badly."""
        if found is None:
            return UNDECIDED
        if self is LATENCY:
            matters = found.change >= log(SLOWDOWN)
            is_cleared = found.highest_change(KEEP_LEVEL) < log(MOST_SLOWDOWN)
        elif self is SUCCESS:
            matters = found.change >= margin / 2
            is_cleared = found.highest_change(KEEP_LEVEL) + unseen < margin
        else:
            # Tripling means the odds, so that it has a meaning for a share that is already high.
            rise, most = (times / (1 + (times - 1) * found.old.mean) for times in (RISE, MOST_RISE))
            matters = found.change >= margin / 2 and found.new.mean >= rise * found.old.mean
            is_cleared = (
                found.highest_change(KEEP_LEVEL) < margin
                or found.highest_change(KEEP_LEVEL, most) < 0
            )
        if matters and found.is_higher(SUCCESS_LEVEL if self is SUCCESS else SIGNAL_LEVEL):
            return WORSE
        return NO_WORSE if is_cleared else UNDECIDED

    def value(self, side: pl.DataFrame) -> float | None:
        """The plain figure: a share, or the typical wait in seconds."""
        values = self.rows(side)[self.column]
        if values.is_empty():
            return None
        mean = float(values.cast(pl.Float64).to_numpy().mean())
        return exp(mean) if self is LATENCY else 1 - mean if self is SUCCESS else mean

    def change(self, found: Contrast) -> float:
        if self is LATENCY:
            return exp(found.new.mean) - exp(found.old.mean)
        return -found.change if self is SUCCESS else found.change

    def shown(self, value: float | None) -> str | None:
        return None if value is None else (duration if self is LATENCY else percent)(value)

    def shown_change(self, change: float) -> str:
        return f"{change:+z.1f} s" if self is LATENCY else f"{change * 100:+z.1f} points"


SUCCESS = Criterion("success", "is_failure", "succeeds less")
LATENCY = Criterion("latency", "log_wait", "is slower")
CRITERIA = (
    SUCCESS,
    LATENCY,
    Criterion("refusals", "is_refused", "refuses more"),
    Criterion("stock replies", "is_stock", "gives one stock reply more often", "refusals"),
    Criterion("repeats", "is_repeating", "repeats more"),
    Criterion("actions", "lacks_result", "more often goes without its actions' results"),
    Criterion("handoffs", "is_handed_off", "hands more people over"),
    Criterion("ungrounded", "is_ungrounded", "has more replies flagged as ungrounded"),
)
