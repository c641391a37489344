"""Grounding accuracy for one agent, or the org, over one period. It rests on people's labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from math import ceil
from typing import Any, ClassVar

import polars as pl

from afaudit.audits.result import Indicator, Verdict
from afaudit.audits.scope import Scope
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
        drawn = (one for cell in cells or self.cells for one in cell["labels"])
        return tuple(one["weight"] for one in drawn if not labels or one["label"] in labels)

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
    def is_mostly_verifiable(self) -> bool:
        return self.unverifiable[0] <= self.most_unverifiable * self.unverifiable[1]

    @property
    def is_covered(self) -> bool:
        return self.is_whole and self.total("unsampled") <= MOST_UNSAMPLED * self.total("factual")

    @cached_property
    def judgement(self) -> tuple[Verdict, str | None]:
        if not self.unverifiable[1]:
            return "no_data", "no factual response has been scored"
        if self.estimate is None:
            return (
                "inconclusive",
                "no response could be judged" if self.weights() else "no finished round of labels",
            )
        if not self.is_covered:
            return "inconclusive", "too many responses came after the last sample"
        if self.estimate.high < self.target:
            return "breach", None
        if self.estimate.low < self.target:
            return "inconclusive", "more labels are needed"
        if not self.is_mostly_verifiable:
            return "inconclusive", "too many responses are unverifiable"
        return "pass", None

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

    def row(self) -> tuple[object, ...]:
        found = self.estimate
        return (
            self.period,
            self.agent,
            self.total("factual"),
            self.labels,
            len(self.weights("ungrounded")),
            *((found.value, found.low, found.high) if found else (None, None, None)),
            self.judgement[0],
            self.labels_needed,
        )

    def indicators(self) -> Iterator[Indicator]:
        found, (verdict, note) = self.estimate, self.judgement
        yield Indicator(
            "grounding_accuracy",
            self.agent,
            found.value if found else None,
            len(self.weights(*RIGHT)),
            self.labels,
            found.low if found else None,
            found.high if found else None,
            self.target,
            verdict,
            note=note,
        )
        factual = self.total("factual")
        for name, part, whole, caveat in (
            ("detector_grounded_rate", factual - self.total("flagged"), factual, UNCONFIRMED),
            (
                "salesforce_grounded_rate",
                self.total("salesforce_grounded"),
                self.total("salesforce_judged"),
                UNCONFIRMED,
            ),
            ("unverifiable_share", *self.unverifiable, None),
        ):
            yield Indicator(
                name, self.agent, part / whole if whole else None, part, whole, note=caveat
            )
        yield Indicator("labels_needed", self.agent, self.labels_needed)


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
