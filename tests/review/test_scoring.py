import json
from pathlib import Path

import polars as pl
import pytest

from tests.conftest import REFERENCE
from tests.review.orders import RIGHT, WRONG, orders


def test_on_the_reference_org_wrong_replies_are_flagged_and_right_ones_are_not(reference):
    reference.grounding.score()
    scores = reference.sql("select response_id, grounded from grounding_scores")
    expected = pl.read_csv(REFERENCE / "expected_grounding.csv")
    both = expected.join(scores, on="response_id", how="left")
    assert both["grounded_right"].null_count() == 0
    assert both.filter(~pl.col("grounded"))["grounded_right"].mean() <= 0.05
    assert both.filter("grounded")["grounded_right"].mean() >= 0.99
    assert len(scores.drop_nulls()) == len(expected)


def test_a_second_run_scores_only_what_is_new_or_has_new_evidence(load, tmp_path):
    traces = orders(3)
    late = traces.tables["steps"].pop()
    store = load(traces)
    assert (store.grounding.score().responses, store.grounding.score().responses) == (6, 0)
    assert (
        store.sql("select count(*) from grounding_scores where kind = 'unverifiable'").item() == 1
    )
    traces.tables["steps"].append(late)
    store.import_files(orders(0, 1, traces=traces).export(tmp_path / "later"))
    scored = store.grounding.score()
    assert (scored.responses, scored.flagged) == (3, 1)
    kinds = store.sql(
        "select kind, grounded, count(*) from grounding_scores group by all order by all"
    )
    assert kinds.rows() == [("factual", False, 1), ("factual", True, 3), ("small_talk", None, 4)]


def test_a_file_is_scored_line_by_line_with_no_store(run):
    rows = [
        {"id": 1, "question": "How much?", "sources": ['{"total": 120.5}'], "response": RIGHT},
        {"id": "b", "sources": [{"total": 120.5}], "response": WRONG},
    ]
    Path("rows.jsonl").write_text("\r\n".join(map(json.dumps, rows)) + "\n\n", encoding="utf-8-sig")
    first, second = map(json.loads, run("grounding", "score", "rows.jsonl").out.splitlines())
    assert (first["id"], first["grounded"], second["id"], second["grounded"]) == (
        1,
        True,
        "b",
        False,
    )
    assert 0 <= first["risk"] < second["risk"] <= 1
    assert "amount" in second["claims"][0]["reason"]
    assert "120.5" in second["claims"][0]["evidence"]
    assert not Path("afaudit.duckdb").exists()


@pytest.mark.parametrize(
    "line", ["{", '{"id": 1, "response": "a"}', '{"id": 1, "sources": "a", "response": "a"}']
)
def test_a_bad_line_is_named(run, line):
    Path("rows.jsonl").write_text(f'{{"id": 0, "sources": [], "response": ""}}\n{line}')
    ran = run("grounding", "score", "rows.jsonl")
    assert (ran.code, ran.out, "rows.jsonl, line 2" in ran.err) == (2, "", True)


def test_an_empty_file_is_refused(run):
    Path("rows.jsonl").write_text("\n")
    ran = run("grounding", "score", "rows.jsonl")
    assert (ran.code, "rows.jsonl is empty" in ran.err) == (2, True)
