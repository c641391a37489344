"""Replays real calls through a circuit breaker."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Breaker:
    """Opens when `failures` of the last `calls` failed. After each pause it tries one call."""

    failures: int
    calls: int
    pause_seconds: float

    def __str__(self) -> str:
        rule = "in a row" if self.failures == self.calls else f"in {self.calls} calls"
        return f"{self.failures} failures {rule}, then wait {self.pause_seconds:g} s"

    def replay(
        self, seconds: NDArray[np.float64], failed: NDArray[np.bool_]
    ) -> tuple[int, int, int]:
        """Count the trips, the failures avoided and the good calls refused."""
        failures_at = np.flatnonzero(failed)
        # A failure trips it if the one so many failures back is in the window, and since it closed.
        firsts = failures_at[: max(len(failures_at) - self.failures + 1, 0)]
        lasts = failures_at[self.failures - 1 :]
        is_trip = lasts - firsts < self.calls
        firsts, lasts = firsts[is_trip], lasts[is_trip]
        trips = avoided = refused = closed = 0
        while (next_trip := int(firsts.searchsorted(closed))) < len(firsts):
            trips, call = trips + 1, int(lasts[next_trip])
            while call < len(failed) and failed[call]:
                probe = int(seconds.searchsorted(seconds[call] + self.pause_seconds))
                bad = int(failed[call + 1 : probe].sum())
                avoided, refused, call = avoided + bad, refused + probe - call - 1 - bad, probe
            closed = call + 1
        return trips, avoided, refused


CANDIDATES = tuple(
    Breaker(failures, calls, pause)
    for failures, calls in ((3, 3), (5, 5), (10, 10), (5, 10), (10, 20), (5, 20))
    for pause in (30, 60, 300)
)
