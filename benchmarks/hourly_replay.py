"""Replays the demo org as a schedule would meet it, and lists what a pager was told.

python -m benchmarks.hourly_replay [HOURS_A_STEP [SEED]]

One trace row in twenty comes up to three hours late, and the pager refuses one request in four.
"""

import os
import sys
from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polars as pl

import afaudit
from afaudit.demo import DEMO_CONFIG
from afaudit.simulator import demo_scenario, simulate
from afaudit.store.access import writing
from afaudit.tables import TABLES
from tests.receiver import receiver


def arrivals(org, seed):
    """Each table, with the time at which each of its rows can first be read."""
    by_name = {table.api_name: table for table in TABLES.values()}
    for name, frame in org.tables.items():
        table = by_name[name]
        at = pl.col(table.api_column(table.column(table.time_column))).str.to_datetime(
            time_zone="UTC"
        )
        draw = pl.int_range(pl.len()).hash(seed)
        is_late = (draw % 20 == 0) & table.is_data_360
        delay = pl.duration(
            minutes=pl.when(is_late).then(draw // 20 % 180).otherwise(0).cast(pl.Int64)
        )
        yield name, frame.with_columns(arrives_at=at + delay)


def stop_clock(store, now):
    with writing(store.path, store.settings) as database:
        database.run("update afaudit_store set stopped_at = $now", now=now)


def replay(scenario, folder, config, hours, first_hour=24):
    """Yields the time of each run, and the events that the pager took in it."""
    tables, random = dict(arrivals(simulate(scenario), scenario.seed)), Random(scenario.seed)
    store, previous = afaudit.open(folder / "afaudit.duckdb", config), None
    with receiver() as pager:
        os.environ["AFAUDIT_ALERT_PAGERDUTY"], os.environ["no_proxy"] = "key", "127.0.0.1"
        os.environ["AFAUDIT_ALERT_PAGERDUTY_URL"] = pager.url
        last_hour = scenario.days * 24
        for hour in (*range(first_hour, last_hour, hours), last_hour):
            pager.status = lambda path, hour=hour: (
                503 if hour < last_hour and random.random() < 0.25 else 202
            )
            now = scenario.started_at + timedelta(hours=hour)
            is_new = (
                pl.col("arrives_at").is_between(previous, now, closed="right")
                if previous
                else (pl.col("arrives_at") <= now).fill_null(True)
            )
            with TemporaryDirectory() as export:
                for name, frame in tables.items():
                    if len(rows := frame.filter(is_new).drop("arrives_at")):
                        rows.write_parquet(Path(export, f"{name}.parquet"))
                if any(Path(export).iterdir()):
                    store.import_files(export)
            stop_clock(store, now)
            store.run(sync=False, report=False)
            yield now, [body for _, body in pager.taken]
            previous, pager.taken = now, []


def main(hours=1, seed=0):
    told = defaultdict(list)
    with TemporaryDirectory() as folder:
        for now, events in replay(demo_scenario(seed), Path(folder), DEMO_CONFIG, hours):
            for event in events:
                told[event["dedup_key"]].append(event["event_action"])
                summary = event.get("payload", {}).get("summary", "")
                print(
                    f"{now:%d %b %H:%M}",
                    event["event_action"],
                    event["dedup_key"][24:],
                    summary,
                    flush=True,
                )
        listed = afaudit.open(Path(folder, "afaudit.duckdb"), DEMO_CONFIG).problems()
    print(listed)
    odd = [key for key, own in told.items() if own not in (["trigger"], ["trigger", "resolve"])]
    print(f"{len(told)} triggers, of which {len(odd)} were not followed by at most one resolve")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
