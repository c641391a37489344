from html import escape

import polars as pl

from afaudit.review.labels import Label
from afaudit.tables import TABLES
from tests.agents import look_up
from tests.conftest import REFERENCE
from tests.sync.conftest import STEPS, only
from tests.traces import step, tool_call

SOURCES = ("sessions", "participants", "interactions", "messages", "steps", "agent_work")


def test_a_lean_sync_gives_the_reliability_figures_of_a_full_load(org, reference):
    for file in (REFERENCE / "export").glob("[sA][sg]*.parquet"):
        org.put(file.stem, pl.read_parquet(file))
    # Half of the payloads are stored with entities, which the rules must see through.
    output = pl.col("ssot__OutputValueText__c")
    escaped = output.map_elements(escape, return_dtype=pl.String)
    steps = org.spaces["default"][STEPS]
    org.put(
        STEPS,
        steps.with_columns(
            pl.when(pl.col("ssot__Id__c").hash() % 2 == 0).then(escaped).otherwise(output)
        ),
    )
    store = only(*SOURCES, settings="text_share = 0.1")
    assert not store.sync().failed
    window = {"since": "2026-11-02", "until": "2026-11-09"}
    lean, full = (
        audited.audit("reliability", **window).to_dict() for audited in (store, reference)
    )
    assert (lean["indicators"], lean["tables"]) == (full["indicators"], full["tables"])
    assert store.sql("from conversations order by all").equals(
        reference.sql("from conversations order by all")
    )
    with_text = (
        "select count(input) / count(*) from steps where type = 'ACTION_STEP' and is_failed = "
        "$failed"
    )
    assert store.sql(with_text, failed=True).item() == 1
    assert 0.08 < store.sql(with_text, failed=False).item() < 0.2

    # With every sampled response labelled, the figure is still an estimate, and covers the truth.
    truth = dict(pl.read_csv(REFERENCE / "expected_grounding.csv").rows())
    store.grounding.sample(size=5000, **window)
    ids = [item.response_id for item in store.grounding.to_review()]
    words = {True: "grounded", False: "ungrounded", None: "not_factual"}
    store.grounding.label([Label(id, "test", words[truth.get(id)]) for id in ids])
    accuracy = store.audit("grounding", **window).indicator("grounding_accuracy")
    assert 200 < len(ids) < 600
    assert accuracy.low < sum(truth.values()) / len(truth) < accuracy.high
    assert accuracy.high - accuracy.low > 0.03


def test_data_360_finds_the_same_tools_as_a_full_load(org, traces, load):
    traces.session().turn(tool_call("hand_over"))
    traces.session().turn(step(output='{"gen_ai.output.tool_names": "[\\"escalate\\"]"}'))
    traces.session().turn(step(output='{"tool_invocations": null, "name": "escalate"}'))
    for name, frame in traces.settle().frames().items():
        org.put(TABLES[name].api_name, frame)
    store = only(*traces.tables, settings="text_share = 0.0001")
    assert not store.sync().failed
    tools = "select called_tool from sf_steps order by id"
    assert store.sql(tools).rows() == load(traces).sql(tools).rows()
    assert set(store.sql(tools).to_series()) == {"hand_over", "escalate", None}
    assert store.sql("select count(output) from steps").item() == 0


def test_data_360_finds_the_same_empty_results_as_a_full_load(org, traces, load):
    for result in ({}, {"orders": []}, {"orders": [1]}, {"total": 0}, {"knowledgeSummary": ""}):
        traces.session().turn(look_up(result))
    for name, frame in traces.settle().frames().items():
        org.put(TABLES[name].api_name, frame)
    store = only(*SOURCES[:5], settings="text_share = 0.0001")
    assert not store.sync().failed
    facts = "select is_empty_result from sf_steps order by id"
    assert store.sql(facts).equals(load(traces).sql(facts))
    assert store.sql(facts).to_series().sum() == 3
