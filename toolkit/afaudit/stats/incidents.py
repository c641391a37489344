"""Finds stretches in which an agent's turns fail far more often than is usual for it.

The turns are explained as a path through three states: usual, brownout and outage. The most
likely path (Viterbi) must pay a fixed amount of evidence to leave the usual state, and that
price sets the rate of false incidents.
"""

from dataclasses import dataclass
from math import log

import numpy as np
import polars as pl
from numpy.typing import NDArray

# In natural-log likelihood ratios.
EVIDENCE_TO_OPEN = 12.5
EVIDENCE_TO_CHANGE_LEVEL = 4.0

BROWNOUT_RATE = 1 / 3
OUTAGE_RATE = 0.95
# A spotless history would otherwise make any three failures overwhelming evidence.
LOWEST_USUAL_RATE = 0.01
HIGHEST_FIRST_GUESS = 0.05
BLOCK_TURNS = 200
CHRONIC_RATE = 0.2
MIN_CONVERSATIONS = 3
# Until the data says otherwise, a user's first, second and later retries mostly fail again.
RETRY_PRIORS = (0.4, 0.7, 1.0)
PRIOR_TURNS = 5
TURNS_TO_SETTLE, LONGEST_LULL = 10, 500

type Stretch = tuple[int, int]


@dataclass(frozen=True)
class Incident:
    """An incident as turn indexes. `ended` is the recovery's first success, if any."""

    started: int
    detected: int
    last_failed: int
    ended: int | None
    # So many successes have followed that it is most unlikely to be a lull.
    is_settled: bool


def find_incidents(failed: NDArray[np.bool_], conversation: NDArray[np.integer]) -> list[Incident]:
    """The incidents in one agent's user turns, which are in time order."""
    positions = np.flatnonzero(failed)
    if len(positions) < MIN_CONVERSATIONS:
        return []
    earlier = _earlier_failures(failed, conversation)
    owners, is_fresh = conversation[positions].tolist(), earlier == 0

    def search(rates: NDArray[np.float64]) -> tuple[list[Stretch], list[bool]]:
        found, alarms = _likeliest_stretches(positions, earlier[positions], rates)
        wide = [(a, b) for a, b in found if _enough_reached(owners, a, b) is not None]
        return _joined(wide, positions, rates[0]), alarms

    rates = _failure_rates(failed, earlier)
    rates[0] = _first_guess(failed, earlier, rates[0])
    # What is usual depends on where the incidents are, and the reverse: alternate until settled.
    for _ in range(6):
        stretches, alarms = search(rates)
        usual = np.ones(len(failed), dtype=bool)
        for first, last in stretches:
            usual[positions[first] : positions[last] + 1] = False
        previous, rates = rates, _failure_rates(failed[usual], earlier[usual])
        if np.allclose(rates, previous, rtol=0.1):
            break
    # Where failing is the usual thing, all of it is one long incident.
    if (
        failed[usual].sum() >= CHRONIC_RATE * max(int(usual.sum()), 1)
        and failed.mean() >= CHRONIC_RATE
    ):
        stretches, alarms = search(np.array([HIGHEST_FIRST_GUESS, *rates[1:]]))
        stretches = [(stretches[0][0], stretches[-1][1])] if stretches else []
    return [
        _describe(positions, alarms, (first, last), reached, failed, is_fresh)
        for first, last in stretches
        if (reached := _enough_reached(owners, first, last)) is not None
    ]


def _earlier_failures(
    failed: NDArray[np.bool_], conversation: NDArray[np.integer]
) -> NDArray[np.int8]:
    """For each turn, how many failed before it in its conversation, up to the last prior."""
    owners = pl.Series("owner", conversation)
    troubled = owners.is_in(owners.filter(failed).implode()).to_numpy()
    turns = pl.DataFrame([owners.filter(troubled), pl.Series("failed", failed[troubled])])
    count = pl.col("failed").cum_sum().over("owner") - pl.col("failed")
    earlier = np.zeros(len(failed), dtype=np.int8)
    earlier[troubled] = turns.select(count.clip(upper_bound=len(RETRY_PRIORS))).to_series()
    return earlier


def _failure_rates(failed: NDArray[np.bool_], earlier: NDArray[np.int8]) -> NDArray[np.float64]:
    """Return rates by count of earlier failures, so that retries are no surprise."""
    turns = np.bincount(earlier, minlength=len(RETRY_PRIORS) + 1)
    failures = np.bincount(earlier[failed], minlength=len(RETRY_PRIORS) + 1)
    fresh = np.clip(failures[0] / max(int(turns[0]), 1), LOWEST_USUAL_RATE, CHRONIC_RATE)
    retries = (failures[1:] + PRIOR_TURNS * np.array(RETRY_PRIORS)) / (turns[1:] + PRIOR_TURNS)
    retries[-1] = 1
    return np.array([fresh, *np.maximum(retries, fresh)])


def _first_guess(failed: NDArray[np.bool_], earlier: NDArray[np.int8], overall: float) -> float:
    """Guess the usual rate from the better periods, or low if history is short."""
    fresh = failed[earlier == 0]
    blocks = fresh[: len(fresh) // BLOCK_TURNS * BLOCK_TURNS].reshape(-1, BLOCK_TURNS).mean(axis=1)
    better_times = float(np.quantile(blocks, 0.15)) if len(blocks) >= 2 else 0
    return min(overall, max(better_times, HIGHEST_FIRST_GUESS))


def _joined(
    stretches: list[Stretch], positions: NDArray[np.intp], usual_rate: float
) -> list[Stretch]:
    """Join neighbours that one steady rate explains as well as a recovery between them does.

    A lasting rise that is milder than a brownout would otherwise be a string of incidents.
    """

    def fit(first: int, last: int) -> float:
        turns = int(positions[last] - positions[first]) + 1
        return _log_likelihood(last - first + 1, turns, (last - first + 1) / turns)

    joined: list[Stretch] = []
    for first, last in stretches:
        while joined:
            start, end = joined[-1]
            gap = _log_likelihood(
                first - end - 1, int(positions[first] - positions[end]) - 1, usual_rate
            )
            if fit(start, end) + gap + fit(first, last) - EVIDENCE_TO_OPEN > fit(start, last):
                break
            first = joined.pop()[0]
        joined.append((first, last))
    return joined


def _log_likelihood(failures: int, turns: int, rate: float) -> float:
    return sum(n * log(p) for n, p in ((failures, rate), (turns - failures, 1 - rate)) if n)


def _likeliest_stretches(
    positions: NDArray[np.intp], earlier: NDArray[np.int8], rates: NDArray[np.float64]
) -> tuple[list[Stretch], list[bool]]:
    """Stretches of failures, and whether each failure was enough to raise the alarm.

    The state changes only beside a failure, so a run of successes is a single step. A path is
    its score, the failure that opened its stretch, and a linked list of its closed stretches.
    """
    brownout_rate = max(BROWNOUT_RATE, 3 * rates[0])
    successes = np.diff(positions, prepend=positions[0] - 1) - 1
    gaps = [successes * log((1 - rate) / (1 - rates[0])) for rate in (brownout_rate, OUTAGE_RATE)]
    gains = [np.log(np.maximum(rate / rates, 1))[earlier] for rate in (brownout_rate, OUTAGE_RATE)]
    # No stretch outlives a gap that costs more than opening anew. Between two such gaps, most
    # clusters of failures are too small to pay for one, and need no visit.
    cluster = np.cumsum(gaps[0] < -EVIDENCE_TO_OPEN)
    visited = np.flatnonzero(np.bincount(cluster, gains[1])[cluster] >= EVIDENCE_TO_OPEN)
    steps = zip(visited.tolist(), *(terms[visited].tolist() for terms in gaps + gains), strict=True)
    calm = _Path(0.0, 0, None)
    brownout = outage = _Path(-np.inf, 0, None)
    alarms = [False] * len(positions)
    for index, brownout_gap, outage_gap, brownout_gain, outage_gain in steps:
        opened = _Path(calm.score - EVIDENCE_TO_OPEN, index, calm.closed)
        changed = brownout_gap - EVIDENCE_TO_CHANGE_LEVEL
        brownout, outage = (
            _best(opened, brownout, brownout_gap, outage, changed, brownout_gain),
            _best(opened, outage, outage_gap, brownout, changed, outage_gain),
        )
        leader = brownout if brownout.score > outage.score else outage
        alarms[index] = leader.score > calm.score
        if leader.score >= calm.score:
            calm = _Path(leader.score, 0, ((leader.first, index), leader.closed))
    stretches = []
    closed = calm.closed
    while closed:
        stretch, closed = closed
        stretches.append(stretch)
    return stretches[::-1], alarms


_Closed = tuple[Stretch, "_Closed"] | None


@dataclass(slots=True)
class _Path:
    score: float
    first: int
    closed: _Closed


def _best(
    opened: _Path, same: _Path, to_stay: float, other: _Path, to_change: float, gain: float
) -> _Path:
    score, path = opened.score, opened
    if same.score + to_stay >= score:
        score, path = same.score + to_stay, same
    if other.score + to_change > score:
        score, path = other.score + to_change, other
    return _Path(score + gain, path.first, path.closed)


def _enough_reached(owners: list[int], first: int, last: int) -> int | None:
    """The failure at which a stretch has spread to enough conversations to be an incident."""
    seen = set()
    for index in range(first, last + 1):
        seen.add(owners[index])
        if len(seen) == MIN_CONVERSATIONS:
            return index
    return None


def _describe(
    positions: NDArray[np.intp],
    alarms: list[bool],
    stretch: Stretch,
    reached: int,
    failed: NDArray[np.bool_],
    is_fresh: NDArray[np.bool_],
) -> Incident:
    first, last = stretch
    detected = next((index for index in range(reached, last + 1) if alarms[index]), last)
    started, last_failed = int(positions[first]), int(positions[last])
    # At the end of the data, a few successes in a brownout are no recovery yet.
    success_rate = 1 - (last - first + 1) / (last_failed - started + 1)
    since = len(failed) - last_failed - 1
    has_ended = success_rate**since < 0.05
    return Incident(
        started,
        int(positions[detected]),
        last_failed,
        last_failed + 1 if has_ended else None,
        _is_settled(failed, is_fresh, started, last_failed + 1),
    )


def _is_settled(
    failed: NDArray[np.bool_], is_fresh: NDArray[np.bool_], start: int, stop: int
) -> bool:
    """Whether the turns since show a recovery as surely as others must show an incident."""
    during, after = (
        failed[span][is_fresh[span]]
        for span in (slice(start, stop), slice(stop, stop + LONGEST_LULL))
    )
    usual = LOWEST_USUAL_RATE
    rate = max(during.sum() / (len(during) + PRIOR_TURNS), usual)
    evidence = np.where(after, log(usual / rate), log((1 - usual) / (1 - rate))).cumsum()
    is_shown = (evidence[TURNS_TO_SETTLE - 1 :] >= EVIDENCE_TO_OPEN).any()
    return bool(is_shown) or len(failed) >= stop + LONGEST_LULL
