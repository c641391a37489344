"""In how many of the demo's seeds each planted cause is one problem, named in its first line.

python -m benchmarks.problem_naming [SEEDS]
"""

import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import afaudit
from afaudit.demo import DEMO_CONFIG, fill
from afaudit.simulator import demo_scenario
from benchmarks.hourly_replay import stop_clock

# Words that the first line of each cause's problem must have.
PLANTED = {
    "model outage": ("language model is unavailable",),
    "governor limit": ("CPU time limit", "Service_Agent"),
    "timeouts": ("Service_Agent", "time out"),
    "failed handoffs": ("Service_Agent", "handoffs reach nobody"),
    "malformed responses": ("Billing_Agent", "malformed"),
    "refusals": ("Billing_Agent", "refuses"),
    "ungrounded replies": ("Billing_Agent", "ungrounded"),
    "injection": ("prompt injection",),
    "audit gap": ("audit trail has a gap",),
    "skewed account": ("account skew",),
    "growing parent": ("will be skewed",),
    "failing jobs": ("NightlyRollup",),
    "missed events": ("Fulfilment missed",),
    "vanished retries": ("Payments", "vanished"),
    "exhausted chain": ("fallback chain runs out",),
}


def dated_demo(folder, seed=0):
    """The demo on fixed dates, with a clock that stopped at its end."""
    store, scenario = afaudit.open(folder / "demo.duckdb", DEMO_CONFIG), demo_scenario(seed)
    fill(store, scenario)
    stop_clock(store, scenario.started_at + timedelta(scenario.days))
    return store


def score(problems):
    """How many problems name each cause, and the titles that name none."""
    titles = [problem.title for problem in problems]
    named = {
        cause: [title for title in titles if all(word in title for word in words)]
        for cause, words in PLANTED.items()
    }
    others = [title for title in titles if not any(title in own for own in named.values())]
    return {cause: len(own) for cause, own in named.items()}, others


def main(seeds=10):
    right = Counter()
    for seed in range(1, seeds + 1):
        with TemporaryDirectory() as folder:
            named, others = score(dated_demo(Path(folder), seed).problems())
        right.update(cause for cause, problems in named.items() if problems == 1)
        print(seed, {cause: n for cause, n in named.items() if n != 1}, others, flush=True)
    print(f"{right.total()} of {seeds * len(PLANTED)} causes were one problem, rightly named")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
