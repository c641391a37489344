"""How often `afaudit compare` rolls back harmless releases, and how soon it rolls back bad ones.

python -m benchmarks.release_decision power|harmless SEEDS
"""

import sys
from collections import Counter
from math import log
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from afaudit.audits.comparison.decision import Question, decide
from benchmarks.signal_frames import DAY, START, healthy, history

RELEASED_AT, ZONE = START + 28 * DAY, ZoneInfo("UTC")
NO_OTHER_AGENT = pl.DataFrame(
    schema={"agent": pl.String, "step_at": pl.Datetime("us", "UTC"), "judged": int, "failed": int}
)
SIGNALS = ("is_refused", "is_repeating", "is_missing", "is_handed_off", "is_ungrounded")


def decisions(org, looks):
    """The decision after each of these numbers of conversations, from those alone."""
    frame = org.frame(RELEASED_AT)
    for size in np.unique(looks[looks > org.at.searchsorted(RELEASED_AT)]):
        known = history(frame[:size])
        yield decide(Question("Agent", "v1", "v2", known, NO_OTHER_AGENT, 0.02, ZONE)).decision


def harmless(seed, per_day, outage=None):
    """The decisions of two weeks. An outage of 1 to 8 hours can hit the `old` or the `new` side."""
    org = healthy(seed, per_day, 42)
    if outage:
        start = RELEASED_AT + org.random.uniform(0, 14 * DAY) - (14 * DAY if outage == "old" else 0)
        is_inside = (org.at >= start) & (org.at < start + org.random.uniform(1, 8) * 3600)
        is_hit = org.random.random(len(org.at)) < org.random.choice([0.5, 1])
        org.flags["has_failed_turn"] |= is_inside & is_hit
    hours = RELEASED_AT + np.arange(1, 14 * 24 + 1) * 3600
    return list(decisions(org, org.at.searchsorted(hours)))


def is_caught(seed, per_day, column, size, within=1000):
    """`size` is the points of success that are lost, or the factor by which a signal grows."""
    org = healthy(seed, per_day, 90 if per_day < 100 else 42)
    is_new, first = org.at >= RELEASED_AT, org.at.searchsorted(RELEASED_AT)
    if column == "log_wait":
        org.log_wait += is_new * log(size)
    else:
        extra = size / 100 if column == "has_failed_turn" else (size - 1) * org.chances[column]
        org.flags[column] |= org.raise_rate(column, is_new, extra)
    return "roll_back" in decisions(org, first + np.linspace(within / 10, within, 10).astype(int))


def power(seeds):
    faults = [("has_failed_turn", points, 1000) for points in (1, 2, 5, 10)]
    faults += [("has_failed_turn", 50, 50), ("log_wait", 2, 1000)]
    faults += [(column, 3, 1000) for column in SIGNALS]
    for per_day in (30, 300, 3000):
        for column, size, within in faults:
            caught = sum(is_caught(seed, per_day, column, size, within) for seed in seeds)
            print(f"{per_day} a day, {column} {size}: {caught} of {len(seeds)}")


def false_roll_backs(seeds):
    # Two weeks of hourly decisions are slow at 3,000 a day, so that gets a sixth of the seeds.
    for per_day, own in ((30, seeds), (300, seeds), (3000, seeds[: len(seeds) // 6])):
        runs = [
            harmless(seed, per_day, (None, "old", "new")[place % 3])
            for place, seed in enumerate(own)
        ]
        wrong, last = sum("roll_back" in run for run in runs), Counter(run[-1] for run in runs)
        print(f"{per_day} a day: {wrong} of {len(runs)} rolled back; after two weeks {dict(last)}")


if __name__ == "__main__":
    {"power": power, "harmless": false_roll_backs}[sys.argv[1]](
        range(1000, 1000 + int(sys.argv[2]))
    )
