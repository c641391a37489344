"""The behaviour audit through the store, on simulated orgs and on tau-bench's real wording.

python -m benchmarks.shifts_end_to_end TAU_FOLDER [SEEDS]
"""

import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import afaudit
from afaudit.simulator import Agent, Fault, Scenario, simulate
from benchmarks.tau_traces import replay

# Each lasts two days.
FAULTS = {
    "refusal": ("refusals", 0.25),
    "loop": ("repeats", 0.25),
    "invention": ("ungrounded", 0.25),
    "slowdown": ("latency", 1),
    "silence": ("traffic", 1),
    "skipped_action": ("actions", 0.25),
    "empty_result": ("actions", 0.25),
    "handoffs": ("handoffs", 0.4),
}


def shifts_in(tables):
    with TemporaryDirectory() as folder:
        for name, frame in tables.items():
            frame.write_parquet(Path(folder, f"{name}.parquet"))
        store = afaudit.open(Path(folder, "store", "afaudit.duckdb"))
        store.import_files(*Path(folder).glob("*.parquet"))
        store.grounding.score()
        return store.audit("behaviour", since="2023-01-01").tables["shifts"]


def lifelike(seed, days, agents, faults=()):
    scenario = Scenario(
        seed=seed,
        days=days,
        agents=agents,
        faults=faults,
        prompt_characters=30,
        has_every_source=False,
        is_lifelike=True,
    )
    return shifts_in(simulate(scenario).tables)


def main(folder, seeds=10):
    false, found, real = Counter(), Counter(), Counter()
    for seed in range(int(seeds)):
        false.update(lifelike(seed, 120, (Agent("One", 30), Agent("Two", 30)))["signal"])
        start = Scenario.started_at + timedelta(days=14 + seed % 3, hours=seed * 7 % 24)
        faults = [Fault(kind, kind, start, timedelta(2), own[1]) for kind, own in FAULTS.items()]
        shifts = lifelike(seed, 20, tuple(Agent(kind, 60) for kind in FAULTS), tuple(faults))
        found.update(
            kind for kind, own in FAULTS.items() if len(shifts.filter(agent=kind, signal=own[0]))
        )
        for per_day, copies in ((10, 1), (60, 10)):
            real.update(shifts_in(replay(Path(folder), seed, per_day, copies))["signal"])
    print(f"False shifts in {2 * int(seeds)} agents' four months at 30 a day: {dict(false)}")
    print(f"Faults found, of {seeds} each: {dict(found)}")
    print(f"Shifts in {2 * int(seeds)} replays of tau-bench: {dict(real)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
