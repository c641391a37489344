import json
from datetime import datetime

import polars as pl
import pytest

import afaudit
from tests.conftest import REFERENCE

EXPECTED = json.loads((REFERENCE / "expected.json").read_text())


def test_every_conversation_gets_its_expected_outcome(reference):
    found = reference.sql("select session_id, agent, outcome from conversations")
    assert sorted(found.rows()) == sorted(pl.read_csv(REFERENCE / "expected_outcomes.csv").rows())


def test_success_by_agent(reference):
    result = reference.audit("reliability", since=EXPECTED["since"], until=EXPECTED["until"])
    for agent, expected in EXPECTED["conversation_success"].items():
        found = result.indicator("conversation_success", agent)
        outcomes = result.tables["outcomes"].filter(agent=agent)["outcome", "conversations"]
        assert (found.numerator, found.denominator) == (
            expected["numerator"],
            expected["denominator"],
        )
        assert dict(outcomes.rows()) == expected["outcomes"]


def test_the_planted_incidents_are_found_and_no_others(reference):
    incidents = reference.audit("reliability").tables["incidents"].to_dicts()
    for found, planted in zip(incidents, EXPECTED["planted_incidents"], strict=True):
        starts = found["started_at"], datetime.fromisoformat(planted["started_at"])
        ends = found["ended_at"], datetime.fromisoformat(planted["ended_at"])
        assert found["agent"] == planted["agent"]
        assert (min(ends) - max(starts)) / (max(ends) - min(starts)) >= 0.5


# The three days with Service_Agent's incidents are the ones whose loss could flatter it.
@pytest.mark.parametrize("day", ["2026-11-03", "2026-11-04", "2026-11-06"])
@pytest.mark.parametrize("table", ["Interaction", "InteractionMessage", "InteractionStep"])
def test_dropping_a_day_never_turns_a_breach_into_a_pass(tmp_path, table, day):
    dropped = REFERENCE / "export" / f"ssot__AiAgent{table}__dlm.parquet"
    time = pl.col("^ssot__(Start|MessageSent)Timestamp__c$")
    pl.read_parquet(dropped).filter(~time.str.starts_with(day)).write_parquet("rest.parquet")
    # Between the true 91.1% and what is left without the worst day, so only the guard can hold.
    (tmp_path / "afaudit.toml").write_text("[reliability]\nsuccess_target = 0.915")
    store = afaudit.open()
    store.import_files(
        "rest.parquet", *set((REFERENCE / "export").glob("*Agent[A-Z]*")) - {dropped}
    )
    found = store.audit("reliability").indicator("conversation_success", "Service_Agent")
    assert found.denominator < 1000
    assert found.verdict in ("breach", "inconclusive")


def test_skewed_parents_jobs_gaps_and_duplicates_are_exact(reference):
    expected = json.loads((REFERENCE / "expected.json").read_text())
    results = reference.check("skew", "capacity", "events")
    parents = results["skew"].tables["skewed_parents"].sort("children")
    assert (
        parents["field", "parent_id", "children"].to_dicts() == expected["skew"]["skewed_parents"]
    )
    jobs = results["capacity"].indicator("async_job_success")
    assert {"finished": jobs.denominator, "succeeded": jobs.numerator} == expected["jobs"]
    events = {name: results["events"].indicator(name).value for name in expected["events"]}
    assert events == expected["events"]
