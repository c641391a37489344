"""Finds stretches in which a signal is much worse than usual. One search serves every signal.

A running log-likelihood ratio (Page's CUSUM, 1954) proposes stretches. Each must then beat the
best innocent account of it: chance, a bad day, and a usual level that was itself misjudged.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import log

import numpy as np

from afaudit.stats import noise
from afaudit.stats.families import COUNT, Floats
from afaudit.stats.stretches import climbs
from afaudit.stats.usual import NO_GROUP, Codes, Flags, Series, by_cell, expected_of

# Evidence is in natural-log likelihood ratios.
EVIDENCE_TO_SUSPECT, EVIDENCE_TO_PROPOSE, EVIDENCE_TO_SPLIT = 3.0, 4.0, 12.0
EVIDENCE_OF_RECOVERY = 5.0
FOUR_MONTHS = 120
# The groups of a series are searched too, and each is one more chance of a false shift.
GROUP_PENALTY = 2.5
OFF_SIZE_PENALTY = 2.0
FEWEST_ITEMS = 5
MOST_PASSES, SUSPECTING_PASSES = 12, 2
EFFECTS = np.linspace(-8, 8, 801)
# The shares of an effect that may be put down to unusual days.
SPLITS = np.linspace(0, 1, 11)[:, None]


@dataclass(frozen=True)
class Shift:
    # The places of its items in the series, and the group that they are limited to, if any.
    items: Codes
    group: int
    expected: float
    effect: float
    # How far it passed what it needed. Below zero, it is no shift.
    evidence: float
    is_over: bool


# Given a shift, and what is expected of every item of its series.
type Check = Callable[[Shift, Floats], bool]


def find_shifts(series: Series, sought: float, matters: Check) -> list[Shift]:
    """The search is tuned to the effect `sought`. Shifts of different groups can overlap."""
    size = len(series.clock)
    outside, learned = np.ones(size, bool), np.ones(size, bool)
    shifts: list[Shift] = []
    if size < FEWEST_ITEMS:
        return shifts
    groups = np.flatnonzero(np.bincount(series.group) >= FEWEST_ITEMS)
    groups = groups[groups != NO_GROUP]
    slices = {NO_GROUP: np.arange(size)}
    if len(groups) > 1:
        slices |= {int(group): np.flatnonzero(series.group == group) for group in groups}
    # What is usual depends on where the shifts are, and the reverse: alternate until settled.
    for round_ in range(MOST_PASSES):
        search = _Search(series, outside, expected_of(series, learned), sought)
        shifts = [
            shift for group, items in slices.items() for shift in search.scan(group, items, matters)
        ]
        # A shift that builds up over days raises the usual level as it goes, and so hides itself.
        suspects = search.slow_suspects() if round_ < SUSPECTING_PASSES else []
        before, outside, learned = outside, np.ones(size, bool), np.ones(size, bool)
        for shift in shifts + suspects:
            outside[shift.items] = False
            # A shift that went on would have been taken for usual, so its sequel teaches nothing.
            items = slices[shift.group]
            first = int(items.searchsorted(shift.items[0]))
            learned[items[first : first + 2 * len(shift.items)]] = False
        learned |= series.is_early
        if np.array_equal(before, outside) and not suspects:
            break
    return shifts


class _Search:
    """One pass over a series, given what is expected of it. `outside` marks what is in no shift."""

    def __init__(self, series: Series, outside: Flags, expected: Floats, sought: float) -> None:
        self.series, self.family, self.sought = series, series.family, sought
        self.outside, self.expected = outside, expected
        observed = self.family.tamed(series.observed, expected, series.weight)
        self.totals = np.stack([observed, expected, series.weight])
        self.gains = self._search_gains(sought)
        self.information = self.family.information(expected, series.weight)
        (daily,) = by_cell(series.day, series.group, self.information * outside)
        self.earlier_information = daily.cumsum(axis=0) - daily
        self.day_variance = noise.day_variance(self.family, self.totals * outside, series.day)
        self.burstiness = noise.burstiness(self.family, self.totals * outside)
        # Flukes come in all sizes, so most of the chance of a false shift is kept for the size that
        # is sought. For traffic, that is a total stop.
        distance = EFFECTS - sought if sought > 0 else np.maximum(EFFECTS - 1.5 * sought, 0)
        self.penalties = np.minimum(8 * distance**2, OFF_SIZE_PENALTY)
        # Stretches are measured in conversations: those that came, or those that were expected.
        self.sizes = expected if self.family is COUNT else np.ones(len(expected))
        self.earlier_sizes = (self.sizes * outside).cumsum()
        self.four_months = self.sizes.sum() / (series.day[-1] + 1) * FOUR_MONTHS

    def slow_suspects(self) -> list[Shift]:
        """Stretches of several days that look raised, though not yet beyond doubt."""
        days, items = self.series.day, np.arange(len(self.gains))
        gains = self._search_gains(self.sought * 2 / 3)
        return [
            self._weigh(NO_GROUP, items, start, end)
            for start, end in climbs(gains, EVIDENCE_TO_SUSPECT, EVIDENCE_TO_PROPOSE)
            if days[end - 1] - days[start] >= 3
        ]

    def scan(self, group: int, items: Codes, matters: Check) -> Iterator[Shift]:
        found: list[Shift] = []
        # With much traffic, small climbs are many, and none of them could be confirmed.
        least = np.clip(log(self.four_months / 300) + bool(group), EVIDENCE_TO_PROPOSE, 7)
        for start, end in climbs(self.gains[items], least, EVIDENCE_TO_SPLIT):
            shift = self._weigh(group, items, *self._trimmed(group, items, start, end))
            if shift.evidence < 0:
                continue
            if found:
                first, last = items.searchsorted(found[-1].items[[0, -1]])
                # A lull that is short beside the two stretches is no recovery.
                if start - last < (end - first) / 4:
                    end = int(items.searchsorted(shift.items[-1])) + 1
                    if matters(joined := self._weigh(group, items, int(first), end), self.expected):
                        found[-1] = joined
                        continue
            if matters(shift, self.expected):
                found = [*(replace(earlier, is_over=True) for earlier in found), shift]
        yield from found

    def _search_gains(self, effect: float) -> Floats:
        """Each item's gain. No shift can start in the warm-up, or in a new group's."""
        observed, expected, weight = self.totals
        gains = self.family.gain(observed, expected, weight, effect)
        gains[self.series.is_early] = 0
        gains[: self.series.warm_up] = -EVIDENCE_TO_SPLIT
        return gains

    def _likelihood(self, items: Codes) -> Floats:
        """The items' gain at each of EFFECTS."""
        group = self.series.group[items]
        sums = np.stack([np.bincount(group, values) for values in self.totals[:, items]])
        observed, expected, weight = sums[:, sums[2] > 0, None]
        return self.family.gain(observed, expected, weight, EFFECTS).sum(axis=0)

    def _gains(self, items: Codes, effect: float) -> Floats:
        observed, expected, weight = self.totals[:, items]
        return self.family.gain(observed, expected, weight, effect)

    def _trimmed(self, group: int, items: Codes, start: int, end: int) -> tuple[int, int]:
        """A strong shift has sharper edges than the search saw. A weaker part of it is kept."""
        own = items[start:end]
        effect = EFFECTS[self._likelihood(own).argmax()]
        if abs(effect) <= abs(self.sought):
            return start, end
        total = np.concatenate([[0], self._gains(own, effect).cumsum()])
        last = int((total - np.minimum.accumulate(total)).argmax())
        first = int(total[: last + 1].argmin())
        has_head = (
            self.gains[own[:first]].sum() >= EVIDENCE_TO_SPLIT / 2
            and self._weigh(group, items, start, start + first).evidence >= 0
        )
        has_tail = self.gains[own[last:]].sum() >= EVIDENCE_TO_SPLIT / 2
        return start + (0 if has_head else first), end if has_tail else start + last

    def _weigh(self, group: int, items: Codes, start: int, end: int) -> Shift:
        own = items[start:end]
        likelihood = self._likelihood(own) / self.burstiness[own[0]]
        effect = float(EFFECTS[likelihood.argmax()])
        innocent = (likelihood - self._cost_of_innocence(items, start, end)).max()
        # A short past is as likely to be a fluke as a short stretch.
        size = min(self.sizes[own].sum(), self.earlier_sizes[own[0]] + 1)
        fitting = self.four_months / size
        needed = self.family.evidence + self.family.evidence_per_look * log(max(fitting, 1))
        needed += GROUP_PENALTY if group else 0
        sequel = self._gains(items[end : end + 50 * len(own) + 1000], effect)
        # After a total failure, one good item would already look like a recovery.
        recovery = sequel.cumsum()[FEWEST_ITEMS:]
        return Shift(
            own,
            group,
            float(self.expected[own].sum()),
            effect,
            float((likelihood - self.penalties).max() - innocent - needed),
            bool((recovery <= -EVIDENCE_OF_RECOVERY).any()),
        )

    def _cost_of_innocence(self, items: Codes, start: int, end: int) -> Floats:
        """For each of EFFECTS, how unlikely it is with nothing wrong, in natural logs."""
        own, days = items[start:end], self.series.day
        first, last = days[own[0]], days[own[-1]]
        information, day_variance = self.information[own], self.day_variance[first]
        shares = np.bincount(days[own] - first, information) / information.sum()
        variances, centres = np.full(len(shares), day_variance), np.zeros(len(shares))
        # The rest of its first and last days shows what kind of days those were.
        low, high = items.searchsorted(days.searchsorted([first, last + 1]))
        rest = np.concatenate([items[low:start], items[end:high]])
        for day in {first, last}:
            same = rest[(days[rest] == day) & self.outside[rest]]
            sums = self.totals[:, same].sum(axis=1) / self.burstiness[own[0]]
            centres[day - first] = self.family.effect(sums[0], sums[1], sums[2], 1 / day_variance)
            known = self.family.information(sums[1], sums[2])
            variances[day - first] = 1 / (1 / day_variance + known)
        mix = np.bincount(self.series.group[own], information) / information.sum()
        earlier = self.earlier_information[first]
        misjudged = max((mix**2 / (earlier[: len(mix)] + 1)).sum(), 1 / (earlier.sum() + 0.1))
        # The effect is shared between unusual days and a usual level that was misjudged.
        effects = EFFECTS - shares @ centres
        of_days = shares**2 @ variances + day_variance / np.clip(first, 1, 30)
        usual, weight = self.totals[1:, own].sum(axis=1) / (information.sum() * misjudged)
        costs = (SPLITS * effects) ** 2 / (2 * of_days)
        costs -= self.family.gain(usual, usual, weight, (1 - SPLITS) * effects)
        return np.asarray(costs.min(axis=0))
