"""Finds hours with no sessions that are normally busy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from afaudit.stats.runs import runs

# With this many expected, chance alone gives none about once in 160,000 tries.
MIN_EXPECTED = 12


@dataclass(frozen=True)
class Silence:
    """A half-open range of hours, inside `empty_hours` that had no session at all."""

    start: int
    end: int
    empty_hours: int
    expected: int


def find_silences(
    sessions: NDArray[np.int64], slots: NDArray[np.integer], is_typical: NDArray[np.bool_]
) -> list[Silence]:
    """Compare each empty hour with the median of the other typical hours in the same slot."""
    expected = np.zeros(len(sessions), dtype=np.int64)
    for slot in np.unique(slots):
        in_slot = slots == slot
        peers = np.sort(sessions[in_slot & is_typical])
        # An empty hour that is itself one of the peers is the smallest of them.
        for hours, others in ((in_slot & ~is_typical, peers), (in_slot & is_typical, peers[1:])):
            if len(others):
                expected[hours] = others[(len(others) - 1) // 2]
    silences = []
    for start, end in runs(sessions == 0):
        if (missed := int(expected[start:end].sum())) >= MIN_EXPECTED:
            busy = start + np.flatnonzero(expected[start:end])
            silences.append(Silence(int(busy[0]), int(busy[-1]) + 1, end - start, missed))
    return silences
