import gzip
import json
from collections import Counter

import pytest

import afaudit
from benchmarks.tau_traces import replay
from tests.simulator.frames import table

AIRLINE = [
    {"role": "system", "content": "Be helpful."},
    {"role": "user", "content": "Is there a flight?"},
    {"role": "assistant", "content": None},
    {"role": "tool", "name": "search", "content": "[]"},
    {"role": "assistant", "content": "There is none."},
    {"role": "user", "content": "A person, please."},
    {"role": "assistant", "content": None},
    {"role": "tool", "name": "transfer_to_human_agents", "content": "Transfer successful"},
]
RETAIL = (
    'user: My balance?\nassistant: None\ntool: {"balance": 60}\nassistant: It is $60.\n'
    "user: Thanks. ###STOP###"
)


@pytest.fixture
def folder(tmp_path):
    for name, content in (
        ("tau-airline.json.gz", [{"task_id": 0, "traj": AIRLINE}]),
        ("tau-retail.jsonl.gz", {"messages_display": RETAIL}),
    ):
        (tmp_path / name).write_bytes(gzip.compress(json.dumps(content).encode()))
    return tmp_path


def test_a_store_reads_the_replayed_conversations(folder):
    (export := folder / "export").mkdir()
    for name, frame in replay(folder, seed=0, per_day=10, copies=20).items():
        frame.write_parquet(export / f"{name}.parquet")
    store = afaudit.open()
    store.import_files(export)
    assert Counter(store.sql("select agent, outcome from conversations").rows()) == {
        ("Airline", "handoff"): 20,
        ("Retail", "completed"): 20,
    }
    assert Counter(store.sql("select agent, status from turns").rows()) == {
        ("Airline", "ok"): 40,
        ("Retail", "ok"): 20,
    }


def test_each_tool_call_keeps_its_output(folder):
    steps = table(replay(folder, seed=0, per_day=10), "steps").filter(type="ACTION_STEP")
    assert {
        name: json.loads(output)["actionResponse"]["result"]
        for name, output in steps.select("api_name", "output").rows()
    } == {"search": [], "transfer_to_human_agents": "Transfer successful", "tool": {"balance": 60}}
