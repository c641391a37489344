"""Grounding accuracy for one agent, or the org, over one period. It rests on people's labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import polars as pl

from afaudit.audits.core import Figure
from afaudit.audits.core.scope import Scope
from afaudit.audits.grounding import measures
from afaudit.database import Row
from afaudit.stats.accuracy import (
    MOST_LABELS,
    Estimate,
    Stratum,
    allow_for_sampled_sessions,
    estimate,
    labels_to_settle,
)
from afaudit.words import count, percent, target_percent

ROLLING = timedelta(days=90)
# Past this share of responses that came after the last draw, the sample no longer speaks for all.
MOST_UNSAMPLED = 0.1
UNCONFIRMED = "unconfirmed"
RIGHT = ("grounded", "source_wrong")


@dataclass(frozen=True)
class Accuracy:
    SCHEMA: ClassVar[dict[str, Any]] = {
        "period": pl.String,
        "agent": pl.String,
        "factual": pl.Int64,
        "labels": pl.Int64,
        "ungrounded": pl.Int64,
        "accuracy_rate": pl.Float64,
        "low": pl.Float64,
        "high": pl.Float64,
        "verdict": pl.String,
        "labels_needed": pl.Int64,
    }

    period: str
    agent: str | None
    cells: list[Row]
    target: float
    most_unverifiable: float
    # Whether every conversation has been scored.
    is_whole: bool

    def total(self, column: str) -> int:
        return sum(cell[column] for cell in self.cells)

    def weights(self, *labels: str, cells: list[Row] | None = None) -> tuple[float, ...]:
        drawn = (label for cell in cells or self.cells for label in cell["labels"])
        return tuple(label["weight"] for label in drawn if not labels or label["label"] in labels)

    @property
    def labels(self) -> int:
        return len(self.weights(*RIGHT, "ungrounded"))

    @property
    def rounds(self) -> int:
        return max((cell["rounds"] for cell in self.cells), default=0)

    @cached_property
    def estimate(self) -> Estimate | None:
        bands = defaultdict(list)
        for cell in self.cells:
            bands[cell["band"]].append(cell)
        strata = []
        for cells in bands.values():
            right, wrong = (
                self.weights(*RIGHT, cells=cells),
                self.weights("ungrounded", cells=cells),
            )
            # Reviewers find that some make no claim or cannot be judged; the band shrinks to match.
            judgeable = (
                sum(right + wrong) / sum(self.weights(cells=cells))
                if self.weights(cells=cells)
                else 1
            )
            strata.append(
                Stratum(sum(cell["stands_for"] for cell in cells) * judgeable, right, wrong)
            )
        found, sessions = estimate(strata, self.rounds), self.total("sampled_sessions")
        return (
            allow_for_sampled_sessions(found, sessions, self.rounds)
            if found and sessions
            else found
        )

    @property
    def unverifiable(self) -> tuple[int, int]:
        """Responses whose sources were not recorded, by the trace or by the reviewers' account."""
        by_reviewers = round(
            min(sum(self.weights("cannot_tell")) / (self.total("stands_for") or 1), 1)
            * self.total("factual")
        )
        return self.total("unverifiable") + by_reviewers, self.total("unverifiable") + self.total(
            "factual"
        )

    @property
    def extrapolation(self) -> str | None:
        """Says so, if the count of unverifiable responses is partly an estimate."""
        labels = len(self.weights("cannot_tell"))
        return (
            f'an estimate, weighted up from {count(labels, "label")} of "cannot tell"'
            if labels
            else None
        )

    @property
    def is_mostly_verifiable(self) -> bool:
        return self.unverifiable[0] <= self.most_unverifiable * self.unverifiable[1]

    @property
    def is_covered(self) -> bool:
        return self.is_whole and self.total("unsampled") <= MOST_UNSAMPLED * self.total("factual")

    @cached_property
    def figure(self) -> Figure:
        """The target is met or missed only when the whole interval is on one side of it."""
        found = self.estimate
        value, low, high = (found.value, found.low, found.high) if found else (None, None, None)
        counts = len(self.weights(*RIGHT)), self.labels
        figure = measures.GROUNDING_ACCURACY.of(
            value, *counts, low, high, self.target, agent=self.agent
        )
        if not self.unverifiable[1]:
            return replace(figure, note="no factual response has been scored").settled(None)
        if found is None:
            return figure.unsettled(
                "no response could be judged" if self.weights() else "no finished round of labels"
            )
        if not self.is_covered:
            return figure.unsettled("too many responses came after the last sample")
        if found.low < self.target <= found.high:
            return figure.unsettled("more labels are needed")
        figure = figure.settled(found.low >= self.target)
        return figure.doubted("too many responses are unverifiable", not self.is_mostly_verifiable)

    @property
    def likely_rate(self) -> float:
        """By the labels where there are any, and otherwise by the detector."""
        if self.estimate:
            return self.estimate.value
        return 1 - self.total("flagged") / max(self.total("factual"), 1)

    @cached_property
    def labels_needed(self) -> int | None:
        """Further labels that are likely to settle it. None if no likely number would."""
        found = self.estimate
        if found and self.is_covered and not found.low < self.target <= found.high:
            return 0
        in_all = labels_to_settle(self.likely_rate, self.target, self.rounds + 1)
        if in_all is None or not self.total("factual"):
            return None
        # Labels count for less than their number when their weights are uneven.
        weights = self.weights(*RIGHT, "ungrounded")
        worth = sum(weights) / max(weights) if weights and self.is_covered else 0
        return min(max(ceil(in_all - worth), 1), self.total("factual") - len(self.weights()))

    def row(self, verdict: str | None) -> tuple[object, ...]:
        counts = self.total("factual"), self.labels, len(self.weights("ungrounded"))
        interval = self.figure.value, self.figure.low, self.figure.high
        return self.period, self.agent, *counts, *interval, verdict, self.labels_needed

    def figures(self) -> Iterator[Figure]:
        yield self.figure
        factual = self.total("factual")
        for measure, part, whole, caveat in (
            (
                measures.DETECTOR_GROUNDED_RATE,
                factual - self.total("flagged"),
                factual,
                UNCONFIRMED,
            ),
            (
                measures.SALESFORCE_GROUNDED_RATE,
                self.total("salesforce_grounded"),
                self.total("salesforce_judged"),
                UNCONFIRMED,
            ),
            (measures.UNVERIFIABLE_SHARE, *self.unverifiable, self.extrapolation),
        ):
            yield measure.of(
                part / whole if whole else None, part, whole, agent=self.agent, note=caveat
            )
        yield measures.LABELS_NEEDED.of(self.labels_needed, agent=self.agent)


def assess_periods(cells: list[Row], scope: Scope, *, is_whole: bool) -> list[Accuracy]:
    """For each period, the org and then each agent that said something factual."""
    settings, only = scope.settings.grounding, scope.options.agent
    periods = []
    for period in ("window", "rolling"):
        own = [cell for cell in cells if cell["period"] == period]
        agents = {cell["agent"] for cell in own if cell["factual"] + cell["unverifiable"]}
        for agent in [only] if only else [None, *sorted(agents | {*scope.settings.agents})]:
            periods.append(
                Accuracy(
                    period if period == "window" else f"{ROLLING.days} days",
                    agent,
                    [cell for cell in own if agent in (None, cell["agent"])],
                    scope.settings.grounding_target(agent),
                    settings.most_unverifiable,
                    is_whole,
                )
            )
    return periods


def outlook(accuracy: Accuracy) -> str:
    needed, rate = accuracy.labels_needed, percent(accuracy.likely_rate, beside=accuracy.target)
    if needed == 0:
        return "The labels so far already settle the verdict."
    basis = (
        f"the labels so far put it at {rate}"
        if accuracy.estimate
        else f"the detector puts it at {rate}"
    )
    if needed is None:
        return (
            f"A verdict may take over {MOST_LABELS:,} labels: {basis}, which is too near the "
            f"{target_percent(accuracy.target)} target."
        )
    spotless = labels_to_settle(1, accuracy.target, 1)
    return (
        "A verdict is likely to take about "
        f"{count(needed, 'more label' if accuracy.labels else 'label')}, "
        f"as {basis}. A pass takes at least {spotless or MOST_LABELS:,}, with no error among them."
    )
