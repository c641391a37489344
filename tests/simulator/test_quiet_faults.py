from dataclasses import replace
from datetime import timedelta
from functools import cache

import polars as pl
import pytest

import afaudit
from afaudit.simulator import Agent, Fault, Scenario, demo_scenario, simulate
from afaudit.simulator.scenario import QUIET_KINDS
from tests.simulator.frames import sessions, turns

DAY = timedelta(days=1)
HEALTHY = Scenario(
    days=3,
    agents=(Agent("Agent", 340, ungrounded_rate=0),),
    background_failure_rate=0,
    handoff_failure_rate=0,
    stuck_user_rate=0,
    prompt_characters=50,
    has_every_source=False,
)
START, END = HEALTHY.start + 86400, HEALTHY.start + 2 * 86400


@cache
def healthy():
    return simulate(HEALTHY)


def plant(kind, rate=0.3, **more):
    """Return the org, the turns that the fault says it hit, and the others of that day."""
    fault = Fault(kind, "Agent", HEALTHY.started_at + DAY, DAY, rate, **more)
    org = simulate(replace(HEALTHY, faults=(fault,)))
    times = org.affected[fault]
    assert times == sorted(times)
    assert times[0] >= START
    assert times[-1] < END + 600
    assert set(org.outcomes.values()) <= set(healthy().outcomes.values())
    assert not org.failed_turns
    day = turns(org).filter(
        pl.col("at").is_between(START, END + 600), pl.col("topic") != "__human__"
    )
    is_hit = (pl.col("at") * 1000).round().cast(int).is_in([int(at * 1000) for at in times])
    return org, day.filter(is_hit), day.filter(~is_hit)


def count(org):
    (times,) = org.affected.values()
    return len(times)


def share(hit, others):
    return len(hit) / (len(hit) + len(others))


def test_refusals_are_varied_and_half_leave_their_topic():
    org, hit, others = plant("refusal")
    assert len(hit) == count(org)
    assert share(hit, others) == pytest.approx(0.3, abs=0.06)
    assert hit["result"].is_null().all()
    assert hit["reply"].n_unique() >= 5
    catch_all = ["Off_Topic", "Ambiguous_Question"]
    assert hit["topic"].is_in(catch_all).mean() == pytest.approx(0.5, abs=0.12)
    assert not others["topic"].is_in(catch_all).any()


def test_a_loop_asks_one_question_on_turns_in_a_row():
    org, hit, others = plant("loop")
    assert len(hit) == count(org)
    assert hit["result"].is_null().all()
    assert hit["reply"].str.ends_with("?").all()
    loops = hit.group_by("session_id").agg(
        pl.len(), pl.n_unique("reply", "question"), began=pl.min("at"), ended=pl.max("at")
    )
    assert len(loops) / others["session_id"].n_unique() == pytest.approx(0.3, abs=0.08)
    assert set(loops["len"]) == {2, 3, 4}
    assert set(loops["reply"]) == {1}
    assert 0.5 < (loops["question"] < loops["len"]).mean() < 1
    between = pl.col("at").is_between(pl.col("began"), pl.col("ended"))
    assert others.join(loops, on="session_id").filter(between).is_empty()


def test_an_invention_states_an_amount_that_the_record_lacks():
    org, hit, others = plant("invention")
    assert len(hit) == count(org)
    assert share(hit, others) == pytest.approx(0.3, abs=0.06)
    stated = pl.col("reply").str.extract(r"\$([\d,]+\.\d\d)").str.replace(",", "").cast(float)
    recorded = pl.col("result").str.json_path_match("$.actionResponse.amount").cast(float)
    assert hit.filter((stated == recorded) | pl.col("is_grounded")).is_empty()
    assert others.filter((stated != recorded) | ~pl.col("is_grounded")).is_empty()


@pytest.mark.parametrize(("more", "factor"), [({}, 2), ({"factor": 5}, 5)])
def test_a_slowdown_multiplies_the_wait_in_the_action(more, factor):
    org, hit, _ = plant("slowdown", rate=1, **more)
    usual = turns(healthy()).drop_nulls("acting")
    assert len(hit) == count(org)
    assert hit["wait"].mean() / usual["wait"].mean() == pytest.approx(factor, rel=0.06)
    rest, usual_rest = ((frame["wait"] - frame["acting"]).mean() for frame in (hit, usual))
    assert rest == pytest.approx(usual_rest, rel=0.06)


def test_a_huge_slowdown_neither_times_out_nor_runs_into_the_next_turn():
    org, hit, _ = plant("slowdown", rate=1, factor=100)
    assert 50 < hit["wait"].max() < 60
    next_at = pl.col("at").shift(-1).over("session_id")
    assert turns(org).filter(next_at < pl.col("replied_at")).is_empty()


def test_a_slowdown_cannot_speed_things_up():
    with pytest.raises(ValueError, match="at least 1"):
        Fault("slowdown", "Agent", HEALTHY.started_at, DAY, factor=0.5)


@pytest.mark.parametrize("rate", [0.5, 1])
def test_silence_removes_sessions(rate):
    org, _, _ = plant("silence", rate)
    during = pl.col("started_at").is_between(START, END)
    left, usual = (len(sessions(each).filter(during)) for each in (org, healthy()))
    assert usual - left == count(org)
    assert left == pytest.approx(usual * (1 - rate), rel=0.2)


def test_a_skipped_action_leaves_a_reply_with_no_values():
    org, hit, others = plant("skipped_action")
    assert len(hit) == count(org)
    assert share(hit, others) == pytest.approx(0.3, abs=0.06)
    assert hit["result"].is_null().all()
    assert not hit["reply"].str.contains(r"\d").any()
    assert set(hit["topic"]) == set(Agent.topics)


def test_an_empty_result_is_a_success_with_an_empty_list():
    org, hit, others = plant("empty_result")
    assert len(hit) == count(org)
    assert share(hit, others) == pytest.approx(0.3, abs=0.06)
    assert hit["result"].str.contains(r'"records": \[\].*"success"').all(ignore_nulls=False)
    assert not hit["reply"].str.contains("$", literal=True).any()


def test_more_conversations_ask_for_a_person():
    org, _, others = plant("handoffs")
    asked, usual = (len(turns(each).filter(topic="__human__")) for each in (org, healthy()))
    assert asked - usual == count(org)
    assert count(org) / others["session_id"].n_unique() == pytest.approx(0.3, abs=0.08)


def test_a_fault_leaves_the_conversations_that_it_misses_as_they_were():
    org, hit, _ = plant("refusal")
    missed = turns(org).join(hit, on="session_id", how="anti")
    assert missed.equals(turns(healthy()).join(missed, on="session_id", how="semi").sort("at"))


@pytest.mark.parametrize("dialect", ["planner", "python", "script", "script_without_values"])
def test_the_store_sees_no_failure_in_a_quiet_fault(tmp_path, dialect):
    faults = tuple(
        Fault(kind, "Agent", HEALTHY.started_at, DAY, 0.3) for kind in sorted(QUIET_KINDS)
    )
    agents = (Agent("Agent", 200, dialect),)
    org = simulate(replace(HEALTHY, days=1, agents=agents, faults=faults, is_lifelike=True))
    assert all(org.affected[fault] for fault in faults)
    store = afaudit.open()
    store.import_files(org.export(tmp_path / "export"))
    assert dict(store.sql("select session_id, outcome from conversations").rows()) == org.outcomes
    assert store.sql("from turns where is_failed").is_empty()


def test_the_demo_ends_in_refusals():
    demo = demo_scenario()
    (fault,) = [fault for fault in demo.faults if fault.is_quiet]
    assert (fault.kind, fault.agent, fault.rate) == ("refusal", "Billing_Agent", 0.3)
    assert (fault.duration, fault.ended_at.timestamp()) == (3 * DAY, demo.end)
    assert not demo.is_lifelike
