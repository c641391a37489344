"""Times each command on a simulated org: speed.py FOLDER CONVERSATIONS [--peer COMMAND]

FOLDER keeps the export between runs. The peer's command runs in a shell, in FOLDER.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

from simulated_export import write_export

import afaudit

AFAUDIT = f"{sys.executable} -m afaudit"
BARE_LOAD = """
import duckdb, os
with duckdb.connect("bare.duckdb") as connection:
    for number, name in enumerate(os.listdir("days/day-00")):
        connection.execute(f"create table t{number} as from read_parquet(?)", [f"days/*/{name}"])
"""


def measure(label, command, repeats=1):
    """Print the best wall time of a whole process, and its peak memory."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            command, shell=isinstance(command, str), stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            sys.exit(f"{label} failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss / 2**20))
    print("| {} | {:.2f} s | {:.1f} GB |".format(label, *min(runs)), flush=True)


def main(folder, conversations, peer):
    if not (folder / "days").exists():
        write_export(folder, conversations)
    os.chdir(folder)
    for store in Path().glob("*.duckdb"):
        store.unlink()
    measure("bare `create table as` of the same files", [sys.executable, "-c", BARE_LOAD])
    measure("`import`", f"{AFAUDIT} import days")
    measure("`check reliability`, first run", f"{AFAUDIT} check reliability")
    if peer:
        measure("the peer", peer)
    measure("`report`", f"{AFAUDIT} report")
    session_id = afaudit.open().sql("select max(session_id) from conversations").item()
    measure("`show`", f"{AFAUDIT} show {session_id}", 5)
    measure("`--help`", f"{AFAUDIT} --help", 5)
    measure('`python -c "import duckdb"`', [sys.executable, "-c", "import duckdb"], 5)
    measure("`import` of one more day", f"{AFAUDIT} import next")
    measure("the same day into an empty store", f"{AFAUDIT} import next --store empty.duckdb")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("conversations", type=int)
    parser.add_argument("--peer")
    main(**vars(parser.parse_args()))
