"""How much more than chance a series varies, going only by what came before.

`totals` has three rows: what each item observed, what was expected of it, and its weight.
"""

import numpy as np

from afaudit.stats.families import TINY, Family, Floats
from afaudit.stats.usual import Codes

# The family's day spread counts as this many days of data.
PRIOR_DAYS = 3


def day_variance(family: Family, totals: Floats, day: Codes) -> Floats:
    """For each day, the variance of the effect that a day has."""
    prior = family.day_spread**2
    observed, expected, weight = (np.bincount(day, row) for row in totals)
    chance = 1 / (family.information(expected, weight) + TINY)
    squares = family.surprise(observed, expected, weight) ** 2 * chance
    # One day far out of line, such as a holiday, says little about the others.
    excess = np.minimum(squares, 9 * (prior + chance)) - chance
    # The first day is its own usual level, so it cannot differ from it.
    trust = (prior / (prior + chance)) ** 2 * (np.arange(len(chance)) > 0)
    excess, trust = (values.cumsum() - values for values in (excess * trust, trust))
    return np.maximum((excess + PRIOR_DAYS * prior) / (trust + PRIOR_DAYS), prior / 4)


def burstiness(family: Family, totals: Floats) -> Floats:
    """For each item, how many times more than chance neighbouring blocks of items differ."""
    information = family.information(totals[1], totals[2])
    # A block holds ten expected events, and at least fifteen items.
    block = (information.cumsum() // max(10, 15 * information.mean())).astype(np.intp)
    sums = np.stack([np.bincount(block, row) for row in totals])
    is_used = sums[2] > 0
    surprises = family.surprise(*sums[:, is_used])
    steps = np.minimum(np.diff(surprises, prepend=surprises[:1]) ** 2 / 2, 25)
    blocks = np.maximum(np.arange(len(steps)) - 1, 1)
    # Less two standard errors, so that steady data loses nothing to this estimate's noise.
    ratios = (steps.cumsum() - steps) / blocks - 2 * np.sqrt(3 / blocks)
    return np.asarray(np.append(1, ratios).clip(1)[is_used.cumsum()[block]])
