"""Checks whether a number in no source follows from numbers in the sources.

Almost any number is the sum of some two others in a long source, so operands come only from the
reply itself or from one record.
"""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate, combinations

from afaudit.grounding.values import Value

_HEDGE = re.compile(
    r"\b(?:about|around|approximately|roughly|nearly|almost|over|under|than|some)\W{1,3}$|~.?$",
    re.I,
)
MOST_OPERANDS = 14


def is_rounded(value: Value, text: str, numbers: Sequence[float]) -> bool:
    """Whether the value rounds one of the sorted numbers. Money needs a word like "about"."""
    number, step = value.readings[0], value.step
    if not isinstance(number, float) or not step:
        return False
    if _HEDGE.search(text, max(0, value.start - 18), value.start):
        while 0 < step <= number / 10 and number % (step * 10) == 0:
            step *= 10
        margin = min(step, number / 10)
    elif value.kind == "amount" and 0.01 < step <= 1:
        return False
    else:
        margin = step / 2
    at = bisect_left(numbers, number - margin)
    return at < len(numbers) and numbers[at] <= number + margin


def _cents(numbers: Iterable[float]) -> set[float]:
    return {round(abs(number), 2) for number in numbers}


def results(operands: Sequence[float], counts: Iterable[float] = ()) -> set[float]:
    """Sums and differences of two, totals of neighbours, and multiples by the counts."""
    operands = operands[-MOST_OPERANDS:]
    found = _cents(x for a, b in combinations(operands, 2) for x in (a + b, a - b))
    for first in range(len(operands)):
        found |= _cents(accumulate(operands[first:]))
    return found | _cents(operand * count for count in counts for operand in operands)


def is_gap(number: float, quoted: Iterable[float], money: Container[float]) -> bool:
    """Whether a number with cents is a quoted amount's difference from any other amount."""
    others = _cents(amount + sign * number for amount in quoted for sign in (1, -1))
    return not number.is_integer() and any(other in money for other in others)
