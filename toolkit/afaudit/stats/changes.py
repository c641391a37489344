"""One-sided tests of whether something got worse. Each returns a p-value."""

from collections.abc import Iterable, Sequence
from math import comb

import numpy as np
lazy from scipy.stats import kendalltau


def more_failures(cases: Iterable[tuple[int, int, int, int]]) -> float:
    """Fisher's exact test, stratified. A case is its old failures and runs, then its new."""
    chances, seen = np.ones(1), 0
    for old, old_runs, new, new_runs in cases:
        ways = [
            comb(new_runs, count)
            * comb(old_runs, old + new - count)
            / comb(old_runs + new_runs, old + new)
            for count in range(old + new + 1)
        ]
        chances, seen = np.convolve(chances, ways), seen + new
    return float(chances[seen:].sum())


def rising(values: Sequence[float]) -> float:
    """The Mann-Kendall test."""
    chance = kendalltau(range(len(values)), values, alternative="greater").pvalue
    return 1.0 if np.isnan(chance) else float(chance)
