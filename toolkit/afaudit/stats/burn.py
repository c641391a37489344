"""Multi-window burn-rate alerts, evaluated at every step of a series and not only at its end."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from afaudit.stats.runs import runs

STEP = timedelta(minutes=5)
# The traffic floor: without it, one failure on a quiet night would page.
MIN_FAILURES = 5


@dataclass(frozen=True)
class Rule:
    action: str
    long_hours: int
    burn_rate: float

    def can_fire(self, target: float) -> bool:
        return self.burn_rate * (1 - target) < 1


# From chapter 5 of Google's SRE Workbook, for a 30-day budget. Its one-hour rule is left out:
# at a 95% target it needs 72% of conversations to fail, and traces arrive later than that.
RULES = (Rule("page", 6, 6), Rule("ticket", 24, 3), Rule("ticket", 72, 1))


@dataclass(frozen=True)
class Alert:
    """An alert from the end of step `fired` to the end of `cleared`, with peak counts."""

    fired: int
    cleared: int | None
    peak_burn_rate: float
    failed: int
    judged: int


def burn_alerts(
    failed: NDArray[np.int64], judged: NDArray[np.int64], rule: Rule, *, target: float, floor: int
) -> list[Alert]:
    """An alert fires when both windows burn too fast, and lasts until the long one cools."""
    long = timedelta(hours=rule.long_hours) // STEP
    long_failed, long_judged = _trailing(failed, long), _trailing(judged, long)
    # Rounded, so that a rate exactly on the threshold does not pass it by a rounding error.
    threshold = round(rule.burn_rate * (1 - target), 12)
    long_rate = long_failed / np.maximum(long_judged, 1)
    short_rate = _trailing(failed, long // 12) / np.maximum(_trailing(judged, long // 12), 1)
    can_fire = (short_rate > threshold) & (long_judged >= floor) & (long_failed >= MIN_FAILURES)
    alerts = []
    for start, end in runs(long_rate > threshold):
        firing = start + np.flatnonzero(can_fire[start:end])
        if len(firing):
            peak = firing[long_rate[firing].argmax()]
            alerts.append(
                Alert(
                    fired=int(firing[0]),
                    cleared=end if end < len(failed) else None,
                    peak_burn_rate=float(long_rate[peak] / (1 - target)),
                    failed=int(long_failed[peak]),
                    judged=int(long_judged[peak]),
                )
            )
    return alerts


def _trailing(counts: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    totals = np.cumsum(counts)
    totals[length:] -= totals[:-length].copy()
    return totals
