"""Writes the small store that stands for a release, and reads what it must keep.

On the released commit, with this file copied in: `python -m tests.store.released FOLDER`.
"""

import json
import lzma
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import afaudit
from afaudit.review.labels import Label
from afaudit.serialise import jsonable
from tests.traces import DAY, HOUR, LLM_503, Traces, action, step

PURGED_PEOPLE = ("pat@example.com", "+1 (415) 555-0132", "003000000000777")
PURGED_BEFORE = "2026-11-03"
KEPT = {
    "conversations": "from conversations where agent = 'Agent'",
    "turns": "from turns where agent = 'Agent'",
    "messages": "from messages",
    "steps": "from steps",
    "scores": "from grounding_scores",
    "labels": "select response_key, reviewer, label, note, labelled_at from labels",
    "months": "from final_months",
}


def history():
    """November 2026. The agent `Quirky` has what later releases read better."""
    traces = Traces()
    for day in range(28):
        found = step("ACTION_STEP", "find_order", output=json.dumps({"total": 20 + day}))
        traces.session(day * DAY).turn(found, step(), reply=f"Your total is ${20 + day}.")
    traces.session(2 * DAY + HOUR).turn(step(error=LLM_503))
    traces.session(3 * DAY + HOUR).turn(action(fails="Boom")).escalate().end().work("Closed")
    traces.session(4 * DAY + HOUR).turn(step(error=LLM_503)).fallback()
    for person in PURGED_PEOPLE:
        traces.session(5 * DAY + HOUR).turn(text=f"This is {person} again.")
    failure = "Error behavior threshold exceeded: system_error (value: -1)"
    traces.session(6 * DAY, agent="Quirky").turn(reply=failure)
    call = {"tool_invocations": [{"id": "1", "function": {"name": "escalate_now"}}]}
    traces.session(7 * DAY, agent="Quirky").turn(step(output=json.dumps(call)))
    return traces


def contents(store):
    return {
        name: jsonable(store.sql_rows(f"from ({query}) order by all")[1])
        for name, query in KEPT.items()
    }


def write(folder):
    with TemporaryDirectory() as scratch:
        store = afaudit.open(Path(scratch, "store.duckdb"))
        store.import_files(history().export(Path(scratch, "export")))
        store.grounding.sample(size=12)
        ids = [item.response_id for item in store.grounding.to_review()]
        store.grounding.label([Label(id, "test", "grounded", "A note.") for id in ids])
        store.purge(before=PURGED_BEFORE, people=PURGED_PEOPLE)
        store.report(month="2026-11", final=True, out=scratch, notebooks=None)
        folder.mkdir(parents=True)
        tables = (f'"{name}": {json.dumps(rows)}' for name, rows in contents(store).items())
        (folder / "contents.json").write_text("{\n" + ",\n".join(tables) + "\n}\n")
        (folder / "store.duckdb.xz").write_bytes(lzma.compress(store.path.read_bytes()))


if __name__ == "__main__":
    write(Path(sys.argv[1]))
