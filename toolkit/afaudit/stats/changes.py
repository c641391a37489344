"""One-sided tests of whether something got worse. Each returns a p-value."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.stats import fisher_exact, kendalltau, mannwhitneyu


def fewer_successes(new: tuple[int, int], old: tuple[int, int]) -> float:
    """Fisher's exact test, on successes and trials."""
    table = [[successes, trials - successes] for successes, trials in (new, old)]
    return float(fisher_exact(table, alternative="less").pvalue)


def larger(new: ArrayLike, old: ArrayLike) -> float:
    """The Mann-Whitney test."""
    return float(mannwhitneyu(new, old, alternative="greater").pvalue)


def rising(values: Sequence[float]) -> float:
    """The Mann-Kendall test."""
    chance = kendalltau(range(len(values)), values, alternative="greater").pvalue
    return 1.0 if np.isnan(chance) else float(chance)
