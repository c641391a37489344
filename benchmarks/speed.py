"""Times each command and Python call: speed.py FOLDER [--peer COMMAND] [--skip-scoring]

FOLDER holds an export from simulated_export.py. If it is empty, the demo org is timed, and its
report is compared with stock papermill and nbconvert. The peer's command runs in a shell, there.
"""

import argparse
import compileall
import os
import subprocess
import sys
import time
from pathlib import Path

import afaudit
from afaudit.audits import AUDITS

PYTHON = sys.executable
AFAUDIT = f"{PYTHON} -m afaudit"
BARE_LOAD = """
import duckdb, os
with duckdb.connect("bare.duckdb") as connection:
    names = {name.removesuffix(".parquet").split("-")[0] for name in os.listdir("days/day-00")}
    for number, name in enumerate(names):
        connection.execute(f"create table t{number} as from read_parquet(?)", [f"days/*/{name}*"])
os.remove("bare.duckdb")
"""
# In a process of its own, since a child's peak memory starts from its parent's size.
CALLS = """
import afaudit, sys, time
from afaudit.audits import AUDITS
store = afaudit.open()
calls = [*(("audit", name) for name in AUDITS), ("show", sys.argv[1]), ("overview",)]
for call, *arguments in calls:
    started = time.perf_counter()
    getattr(store, call)(*arguments)
    print(f"| `store.{call}({', '.join(arguments)})` | {time.perf_counter() - started:.2f} s | |")
"""


def measure(label, command, repeats=1):
    """Print the best wall time of a whole process, and its peak memory."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
            sys.exit(f"{label} failed")
        runs.append((time.perf_counter() - started, usage.ru_maxrss / 2**20))
    print("| {} | {:.2f} s | {:.1f} GB |".format(label, *min(runs)), flush=True)


def time_large(peer, skip_scoring):
    measure("bare `create table as` of the same files", [PYTHON, "-c", BARE_LOAD])
    measure("`import`", f"{AFAUDIT} import days")
    measure("`check reliability`, first run", f"{AFAUDIT} check reliability")
    if peer:
        measure("the peer", peer, 2)
    if not skip_scoring:
        measure("`grounding score`", f"{AFAUDIT} grounding score")
    time_reading()
    measure("`import` of one more day", f"{AFAUDIT} import next")
    measure("the same day into an empty store", f"{AFAUDIT} import next --store empty.duckdb")


def time_demo():
    measure("`demo`", f"{AFAUDIT} demo --store afaudit.duckdb")
    measure("`init`", f"{AFAUDIT} init")
    stock = (
        f"{PYTHON} -m papermill notebooks/{name}.ipynb stock.ipynb -p store afaudit.duckdb && "
        f"{PYTHON} -m nbconvert --to html stock.ipynb"
        for name in AUDITS
    )
    measure("stock papermill and nbconvert", " && ".join(stock))
    time_reading()
    measure("`grounding sample`", f"{AFAUDIT} grounding sample")
    measure("`run --no-sync`", f"{AFAUDIT} run --no-sync")
    measure("`backup`", f"{AFAUDIT} backup copy.duckdb")
    measure("`purge`", f"{AFAUDIT} purge --yes --before 2026-11-09 --store copy.duckdb")


def time_reading():
    some_session = "select max(session_id) from conversations"
    session_id = afaudit.open().sql(some_session).item()
    for name in AUDITS:
        measure(f"`check {name}`", f"{AFAUDIT} check {name}")
    measure("`check`", f"{AFAUDIT} check")
    measure("`report`", f"{AFAUDIT} report")
    measure("`show`", f"{AFAUDIT} show {session_id}", 5)
    measure("`sql`", f"{AFAUDIT} sql '{some_session}'", 3)
    measure("`--help`", f"{AFAUDIT} --help", 5)
    measure('`python -c "import duckdb"`', [PYTHON, "-c", "import duckdb"], 5)
    subprocess.run([PYTHON, "-c", CALLS, session_id], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--skip-scoring", action="store_true")
    arguments = parser.parse_args()
    # As pip does for any install but an editable one.
    compileall.compile_dir(Path(afaudit.__file__).parent, quiet=1)
    arguments.folder.mkdir(exist_ok=True)
    os.chdir(arguments.folder)
    for store in Path().glob("*.duckdb"):
        store.unlink()
    if Path("days").exists():
        time_large(arguments.peer, arguments.skip_scoring)
    else:
        time_demo()
