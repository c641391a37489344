"""Writes a large simulated export, a folder a day.

simulated_export.py FOLDER CONVERSATIONS
simulated_export.py FOLDER SMALLER_FOLDER COPIES
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path

import polars as pl

from afaudit.simulator import Agent, Fault, Scenario, simulate

DAYS = 28


def write_day(folder, day, conversations):
    start = Scenario.started_at + timedelta(days=day)
    agents = (
        Agent(
            "Service_Agent", conversations * 6 // 10, "script", ("Orders", "Returns", "Delivery")
        ),
        Agent("Billing_Agent", conversations * 3 // 10, "planner", ("Invoices", "Refunds")),
        Agent("HR_Helper", conversations // 10, "python", ("Leave", "Payroll")),
    )
    outage = Fault("llm_outage", "Service_Agent", start + timedelta(hours=10), timedelta(hours=1))
    scenario = Scenario(
        seed=day,
        started_at=start,
        days=1,
        agents=agents,
        faults=(outage,) if day % 7 == 3 else (),
        background_failure_rate=0.015,
        has_every_source=False,
    )
    simulate(scenario).export(folder / f"day-{day:02}")


def write_export(folder, conversations):
    """Twenty-eight days in `days`, and the day after them in `next`."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        folders = [folder / "days"] * DAYS + [folder / "next"]
        list(pool.map(write_day, folders, range(DAYS + 1), [conversations // DAYS] * (DAYS + 1)))


def multiply(source, target, copies):
    """A larger export, far sooner than by simulating it: each copy gets ids of its own."""
    for file in sorted(source.glob("*/day-*/*.parquet")):
        frame, place = pl.read_parquet(file), target / file.relative_to(source)
        place.parent.mkdir(parents=True, exist_ok=True)
        ids = pl.col(
            r"^(ssot__)?(AiAgent(Session|Interaction)|(RelatedMessaging|Previous)Session|WorkItem)?Id(__c)?$"
        )
        for copy in range(copies):
            changed = ids.str.replace(r"^(\w{5})[0-9a-z]", f"${{1}}{copy:x}")
            frame.with_columns(changed).write_parquet(place.with_stem(f"{place.stem}-{copy}"))


if __name__ == "__main__":
    if sys.argv[2].isdecimal():
        write_export(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        multiply(Path(sys.argv[2]), Path(sys.argv[1]), int(sys.argv[3]))
