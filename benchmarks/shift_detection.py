"""How often the behaviour audit's search finds planted shifts, and how often it imagines one.

python -m benchmarks.shift_detection [SEEDS]
"""

import sys
from collections import Counter
from datetime import UTC, datetime
from math import log
from zoneinfo import ZoneInfo

import numpy as np

from afaudit.audits.behaviour import detection, traffic
from afaudit.audits.behaviour.settings import Behaviour
from benchmarks.signal_frames import DAY, START, healthy, history

ZONE, VOLUMES = ZoneInfo("UTC"), (30, 3000)
SIGNALS = {
    "is_refused": "refusals",
    "is_repeating": "repeats",
    "is_missing": "actions",
    "is_empty": "actions",
    "is_handed_off": "handoffs",
    "is_ungrounded": "ungrounded",
    "log_wait": "latency",
    "at": "traffic",
}


def shifts_in(frame):
    starts = frame["started_at"]
    return [
        *detection.detect(history(frame), ZONE, Behaviour()),
        *traffic.detect(starts, starts[-1], ZONE, Behaviour()),
    ]


def false_shifts(seed, per_day):
    """The signals of the shifts in four healthy months."""
    return [shift.signal for shift in shifts_in(healthy(seed, per_day, 120).frame())]


def planted(seed, per_day, hits=30):
    """For each signal: whether its shift was found, and whether the start was near enough.

    Each begins at a random conversation in the fifth week. A rate triples until `hits` more
    conversations have shown it, the wait doubles for 30 turns, and sessions stop until 20 were due.
    """
    # Two faults of one signal would be found as one shift, so they get an org each.
    apart = ["is_empty", "at"]
    others = [column for column in SIGNALS if column not in apart]
    return _plant(seed, per_day, hits, apart) | _plant(seed, per_day, hits, others)


def _plant(seed, per_day, hits, columns):
    org = healthy(seed, per_day, 90 if per_day < 100 else 40)
    fifth_week = np.flatnonzero((org.at - START) // (7 * DAY) == 4)
    places, truths = np.arange(len(org.at)), {}
    for column in columns:
        first = org.random.choice(fifth_week)
        if column == "at":
            hit = places[first : org.at.searchsorted(org.when_due(org.at[first], 20))]
        elif column == "log_wait":
            hit = places[first : first + org.turns[first:].cumsum().searchsorted(30) + 1]
            org.log_wait[hit] += log(2)
        else:
            hit = np.flatnonzero(org.raise_rate(column, places >= first, 2 * org.chances[column]))
            hit = hit[:hits]
            org.flags[column][hit] = True
        truths[column] = org.at[first], hit
    frame = org.frame()
    found = detection.detect(history(frame), ZONE, Behaviour())
    if "at" in truths:
        starts = frame["started_at"].gather(np.setdiff1d(places, truths["at"][1]))
        found += traffic.detect(starts, starts[-1], ZONE, Behaviour())
    return {column: _score(org, column, found, *truth) for column, truth in truths.items()}


def _score(org, column, found, start, hit):
    end = org.at[hit[-1]]
    span = [datetime.fromtimestamp(moment, UTC) for moment in (start, end)]
    starts = [
        shift.started_at.timestamp()
        for shift in found
        if shift.signal == SIGNALS[column]
        and shift.started_at <= span[1]
        and shift.last_at >= span[0]
    ]
    if not starts:
        return False, False
    # The error, in the turns that the fault affects in so many conversations.
    low, high = org.at.searchsorted(sorted((min(starts), start)))
    affected = 30 if column == "log_wait" else len(hit)
    error = (high - low) * affected / (hit[-1] + 1 - org.at.searchsorted(start))
    return True, bool(error <= 10 or abs(min(starts) - start) <= (end - start) / 10)


def main(count=100):
    # The thresholds were set on lower seeds.
    seeds = range(1000, 1000 + count)
    for per_day in VOLUMES:
        false = Counter(signal for seed in seeds for signal in false_shifts(seed, per_day))
        print(f"{per_day} a day: {false.total() / count:.2f} false shifts in four months", false)
        for hits in (30, 20):
            runs = [planted(seed, per_day, hits) for seed in seeds]
            for column in SIGNALS:
                found, near = np.sum([run[column] for run in runs], axis=0)
                print(
                    f"  {hits} hit, {column}: {found} of {count} found, {near} with the start right"
                )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
