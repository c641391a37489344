"""Measures the incident detector on simulated months: python benchmarks/incident_detection.py"""

import sys
from collections import Counter
from datetime import timedelta
from random import Random

import numpy as np

from afaudit.simulator import Agent, Fault, Scenario
from afaudit.simulator.plan import plan
from afaudit.stats.incidents import find_incidents

# About 2,000 production user turns a day.
AGENT = Agent("Agent", 1030)
BUSY_TURNS_A_MINUTE = 2.1
MIN_FAILED_TURNS = 15


def simulated_month(seed, background, stuck):
    """Ten faults, sized to fail 12 to 30 turns each: the smallest that must be found."""
    random = Random(seed)
    faults = []
    for day in range(1, 30, 3):
        rate = 1.0 if day % 2 else random.uniform(1 / 3, 0.5)
        start = Scenario.started_at + timedelta(days=day, hours=random.uniform(8, 17))
        minutes = random.uniform(12, 30) / (rate * BUSY_TURNS_A_MINUTE) / (1 - 0.3 * rate)
        faults.append(Fault("llm_outage", AGENT.name, start, timedelta(minutes=minutes), rate))
    return Scenario(
        seed=seed,
        days=30,
        agents=(AGENT,),
        faults=tuple(faults),
        background_failure_rate=background,
        stuck_user_rate=stuck,
    )


def score(scenario):
    """Counts of faults due and found, by kind, and of incidents that match no fault."""
    turns = sorted(
        (turn.at, number, bool(turn.failure), turn.fault)
        for number, conversation in enumerate(plan(scenario))
        if not conversation.is_test
        for turn in conversation.turns
    )
    times, owners, failed, causes = zip(*turns, strict=True)
    spans = [
        (times[incident.started], times[incident.last_failed])
        for incident in find_incidents(np.array(failed), np.array(owners))
    ]

    def overlaps(span, fault):
        return span[0] < fault.ended_at.timestamp() and fault.started_at.timestamp() <= span[1]

    counts = Counter(turns=len(turns))
    counts["false"] = sum(not any(overlaps(s, f) for f in scenario.faults) for s in spans)
    for fault, failed_turns in Counter(filter(None, causes)).items():
        if failed_turns >= MIN_FAILED_TURNS:
            kind = "outages" if fault.rate == 1 else "brownouts"
            counts[kind] += 1
            counts[f"{kind} found"] += any(overlaps(span, fault) for span in spans)
    return counts


if __name__ == "__main__":
    seeds = range(1000, 1000 + int(sys.argv[1] if sys.argv[1:] else 50))
    print("| Background | Stuck users | Outages found | Brownouts found | False a month |")
    print("|---|---|---|---|---|")
    for background, stuck in ((0.005, 0), (0.02, 0.01), (0.05, 0), (0.05, 0.01)):
        total = sum((score(simulated_month(s, background, stuck)) for s in seeds), Counter())
        found = [f"{total[f'{k} found']} of {total[k]}" for k in ("outages", "brownouts")]
        false = total["false"] / len(seeds)
        print(f"| {background:.1%} | {stuck:.0%} | {found[0]} | {found[1]} | {false:.2f} |")
    print(f"\n{total['turns'] / len(seeds) / 30:.0f} turns a day")
