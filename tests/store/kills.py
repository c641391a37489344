"""Kills imports at random moments, and fills the disk under one."""

import json
import os
import resource
import shutil
import signal
import sys
import time
from pathlib import Path
from random import Random

import duckdb

import afaudit
from tests.traces import Traces

COUNTS = """
    select (select count(*) from sf_sessions), (select count(*) from sf_steps),
        (select count(*) from sf_messages), (select count(*) from conversation_facts)
"""


def counts(path):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(COUNTS).fetchone()


def start_import(path, export, most_bytes=None):
    if pid := os.fork():
        return pid
    try:
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        afaudit.open(path).import_files(export)
    except afaudit.AfauditError as error:
        path.with_name("error").write_text(str(error)[-200:])
    finally:
        os._exit(0)


def main(folder, kills):
    traces, first, path = Traces(), folder / "first.duckdb", folder / "store.duckdb"
    afaudit.open(first).import_files(traces.many(20).export(folder / "first"))
    later = traces.many(300, at=3600).export(folder / "later")

    def restore():
        path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        shutil.copy(first, path)

    restore()
    started = time.monotonic()
    os.waitpid(start_import(path, later), 0)
    seconds, before, after = time.monotonic() - started, counts(first), counts(path)
    assert before != after
    random, seen = Random(0), {"killed": 0, "damaged": []}
    restore()
    while seen["killed"] < kills:
        pid = start_import(path, later)
        time.sleep(random.uniform(0, 1.1 * seconds))
        os.kill(pid, signal.SIGKILL)
        seen["killed"] += os.WIFSIGNALED(os.waitpid(pid, 0)[1])
        if (found := counts(path)) == after:
            restore()
        elif found != before:
            seen["damaged"].append(found)
    restore()
    os.waitpid(start_import(path, later, most_bytes=20_000), 0)
    seen["full_disk"] = path.with_name("error").read_text()
    seen["damaged"] += [counts(path)] * (counts(path) != before)
    afaudit.open(path).import_files(later)
    seen["damaged"] += [counts(path)] * (counts(path) != after)
    print(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
