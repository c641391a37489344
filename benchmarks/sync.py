"""Measures a first sync from the fake org: python -m benchmarks.sync"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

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


def measure(org, label, settings=""):
    login = {"SF_INSTANCE_URL": org.url, "SF_ACCESS_TOKEN": org.token, "NO_PROXY": "127.0.0.1"}
    environment = os.environ | login | {"REQUESTS_CA_BUNDLE": str(org.ca_file)}
    with TemporaryDirectory() as folder:
        Path(folder, "afaudit.toml").write_text(f"[sync]\n{settings}")
        started = time.perf_counter()
        said = subprocess.check_output([sys.executable, "-c", SYNC], cwd=folder, env=environment)
    print(
        f"| {label} | {said.decode().strip()} | {time.perf_counter() - started:.1f} s |", flush=True
    )


if __name__ == "__main__":
    with FakeOrg() as org:
        for a_day in (250, 2500):
            org.reset(simulate(Scenario(days=28, agents=(Agent("Agent", a_day),))).tables)
            measure(org, f"{28 * a_day:,} conversations")
            if a_day == 250:
                org.latency_seconds = 0.2
                measure(org, "200 ms a request")
                measure(org, "200 ms a request, one at a time", "concurrency = 1")
