from dataclasses import replace
from datetime import timedelta

import pytest

import afaudit
from afaudit.simulator import Agent, Fault, Scenario, simulate

CAUSES = {
    "llm_outage": "llm_unavailable",
    "malformed": "validation",
    "governor_limit": "governor_limit",
    "timeout": "timeout",
}


def test_a_seed_gives_the_same_rows_and_another_gives_others():
    scenario = Scenario(days=1)
    first, again, other = map(simulate, (scenario, scenario, replace(scenario, seed=1)))
    assert all(first.tables[name].equals(again.tables[name]) for name in first.tables)
    assert first.outcomes != other.outcomes


@pytest.mark.parametrize(
    ("seed", "dialect"), list(enumerate(["planner", "python", "script", "script_without_values"]))
)
def test_the_audit_finds_what_was_planted(tmp_path, seed, dialect):
    faults = [
        Fault(kind, "Agent", Scenario.started_at + timedelta(days=day, hours=9), timedelta(hours=3))
        for day, kind in enumerate([*CAUSES, "failed_handoff"])
    ]
    org = simulate(
        Scenario(
            seed=seed,
            days=5,
            agents=(Agent("Agent", 200, dialect),),
            faults=tuple(faults),
            has_every_source=False,
        )
    )
    store = afaudit.open()
    store.import_files(org.export(tmp_path / "export"))
    assert dict(store.sql("select session_id, outcome from conversations").rows()) == org.outcomes
    incidents = store.audit("reliability").tables["incidents"].to_dicts()
    for incident, fault in zip(incidents, faults[:4], strict=True):
        assert abs(incident["started_at"] - fault.started_at) < timedelta(minutes=30)
        assert abs(incident["failed_turns"] - org.failed_turns[fault]) <= 3
        # Without values, the trace does not say why an action failed.
        is_opaque = (dialect, fault.kind) == ("script_without_values", "governor_limit")
        assert incident["cause"] == ("action_error" if is_opaque else CAUSES[fault.kind])
