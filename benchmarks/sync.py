"""Measures a first sync from the fake org: python -m benchmarks.sync"""

import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import afaudit
from afaudit.simulator import Agent, Scenario, simulate
from tests.fake_org import FakeOrg

# Linux's own figure, since a child's ru_maxrss starts from its parent's size.
SYNC = """
import afaudit, re
synced = afaudit.open().sync()
assert not synced.failed, synced.failed
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) >> 10
print(f"{sum(one.rows_read for one in synced.sources):,} rows | {synced.calls} calls | {peak} MB")
"""


def fill(org, conversations, **changes):
    scenario = replace(Scenario(days=28, agents=(Agent("Agent", conversations // 28),)), **changes)
    tables = simulate(scenario).tables
    org.reset({name: frame for name, frame in tables.items() if "ObservedAt" not in frame.columns})


def measure(org, label, settings=""):
    """Prints a line, and gives the reliability audit's figures."""
    login = {"SF_INSTANCE_URL": org.url, "SF_ACCESS_TOKEN": org.token, "NO_PROXY": "127.0.0.1"}
    environment = os.environ | login | {"REQUESTS_CA_BUNDLE": str(org.ca_file)}
    org.requests = []
    with TemporaryDirectory() as folder:
        Path(folder, "afaudit.toml").write_text(f"[sync]\n{settings}")
        started = time.perf_counter()
        said = subprocess.check_output([sys.executable, "-c", SYNC], cwd=folder, env=environment)
        seconds, sent = time.perf_counter() - started, sum(one.bytes for one in org.requests)
        print(
            f"| {label} | {said.decode().strip()} | {sent / 1e6:,.0f} MB sent | {seconds:.1f} s |",
            flush=True,
        )
        return afaudit.open(Path(folder, "afaudit.duckdb")).audit("reliability").to_dict()


if __name__ == "__main__":
    with FakeOrg() as org:
        for conversations in (700, 7000):
            fill(org, conversations)
            org.latency_seconds = 0.2
            measure(org, f"{conversations:,} conversations, 200 ms a request")
            measure(org, "the same, one request at a time", "concurrency = 1")
        fill(org, 7000, prompt_characters=13_500)
        full = measure(org, "13.5 KB prompts")
        assert measure(org, "the same, lean", "text_share = 0.01") == full
        fill(org, 70_000)
        measure(org, "70,000 conversations")
