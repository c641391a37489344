"""Failures that raise no error."""

from datetime import timedelta
from pathlib import Path
from random import Random
from zoneinfo import ZoneInfo

import pytest

import afaudit
from afaudit.simulator import Agent, Fault, Scenario, simulate
from tests.agents import answer, chat, fail, look_up, loop, refuse
from tests.traces import DAY, START, moment, step

SECRET = "zanzibar"


def slow(session, number, topic):
    answer(session, number, topic, 25)


def invent(session, number, topic):
    answer(session, number, topic, 4, total=7777 + number)


def skip(session, number, topic):
    session.turn(topic=topic, wait=4, text=f"Order {number}, please", reply=f"Noted as {number}?")


def find_nothing(session, number, topic):
    session.turn(look_up({"orders": []}), topic=topic, wait=4, reply=f"Is {number} right?")


def hand_over(session, number, topic):
    answer(session, number, topic, 4)
    session.escalate().end()


def shifts(store, **options):
    return store.audit("behaviour", **options).tables["shifts"]


@pytest.mark.parametrize(
    ("signal", "fault", "rate"),
    [
        ("refusals", refuse(f"I'm unable to discuss {SECRET}."), 0.25),
        ("refusals", refuse("Dabei kann ich Ihnen leider nicht helfen."), 0.25),
        ("refusals", refuse("申し訳ありませんが、お答えできません。"), 0.25),
        ("refusals", refuse("Samahani, siwezi kusaidia na hilo."), 0.25),
        ("refusals", refuse("Je, nikusaidie na nini?", "Off_Topic"), 0.25),
        ("repeats", loop, 0.25),
        ("latency", slow, 1),
        ("ungrounded", invent, 0.25),
        ("actions", skip, 0.25),
        ("actions", find_nothing, 0.25),
        ("handoffs", hand_over, 0.25),
    ],
)
def test_a_quiet_failure_is_a_shift_and_reliability_still_passes(load, signal, fault, rate):
    store = load(chat(9, fault=fault, when=(7, 9), rate=rate))
    results = store.check("reliability", "behaviour")
    assert results["reliability"].indicator("conversation_success").value == 1
    assert results["behaviour"].verdict == "breach"
    (found,) = results["behaviour"].tables["shifts"].filter(signal=signal).to_dicts()
    assert found["ended_at"] is None
    assert abs(found["started_at"] - moment(7 * DAY)) < timedelta(hours=8)
    assert 0.6 < found["conversations"] / (120 * rate) < 1.4
    assert len(found["example_sessions"]) == 3
    assert SECRET not in results.to_json()


def test_a_silence_of_39_hours_is_a_shift_while_it_lasts_and_after(load):
    traces = chat(14, when=(8, 8 + 39 / 24))
    store = load(chat(14, traces=traces, agent="Other"))
    (found,) = shifts(store).to_dicts()
    assert (found["agent"], found["signal"]) == ("Agent", "traffic")
    assert abs(found["ended_at"] - found["started_at"] - timedelta(hours=39)) < timedelta(hours=1)
    assert found["conversations"] == pytest.approx(97, abs=15)
    assert store.audit("behaviour", until=moment(9 * DAY)).verdict == "breach"
    assert shifts(store, since=moment(9 * DAY)).equals(shifts(store))
    assert shifts(store, since=moment(11 * DAY)).is_empty()


def test_an_agent_that_stops_is_in_breach_unless_the_stop_was_declared(load):
    traces = chat(10, traces=chat(10, when=(8, 10)), agent="Other")
    assert shifts(load(traces))["signal", "ended_at"].rows() == [("traffic", None)]
    declared = '[[declared]]\nsince = 2026-11-10\nuntil = 2026-12-01\nreason = "Retired"'
    assert shifts(load(traces, declared)).is_empty()


@pytest.mark.parametrize("days", [7, 21])
def test_nights_and_weekends_off_are_no_silence(traces, load, days):
    for day in (day for day in range(days + 1) if day % 7 < 5):
        for place in range(80):
            answer(traces.session((day + (9.5 + place / 11) / 24) * DAY), day * 100 + place)
    assert shifts(load(traces)).is_empty()


def test_a_shift_that_ended_is_listed_and_passes_and_outlives_a_purge(load):
    store = load(chat(12, fault=refuse(), when=(7, 9), rate=0.3))
    result = store.audit("behaviour")
    assert result.verdict == "pass"
    assert abs(result.tables["shifts"]["ended_at"][0] - moment(9 * DAY)) < timedelta(hours=8)
    store.purge(before="2026-12-01")
    assert store.sql("from messages where content is not null").is_empty()
    assert store.audit("behaviour").to_dict() == result.to_dict()


def test_a_shift_that_outlasts_the_sound_past_is_not_taken_for_usual(load):
    traces = chat(60, 20, fault=refuse(), when=(10, 60), rate=0.3)
    (found,) = shifts(load(traces)).to_dicts()
    assert (found["ended_at"], found["started_at"].day) == (None, 12)
    accepted = load(traces, "[behaviour.usual_since]\nAgent = 2026-11-13")
    assert accepted.audit("behaviour").verdict == "pass"


def test_a_shift_names_its_topic_its_step_and_the_release_before_it(load):
    def slow_returns(session, number, topic):
        answer(session, number, topic, 25 if topic == "Returns" else 4)

    traces = chat(9, fault=slow_returns, when=(7, 9), version=lambda day: f"v{1 + (day >= 7)}")
    (found,) = shifts(load(traces)).to_dicts()
    assert found["after_release"] == "v2"
    assert found["clusters_in"].startswith("topic Returns; find_order, which takes 2")
    assert (found["usual"], found["during"]) == (pytest.approx(4, abs=0.3), pytest.approx(25, 0.01))


@pytest.mark.parametrize(("name", "signals"), [("getOrder", []), ("log_visit", ["actions"])])
def test_an_action_that_a_release_renames_is_no_shift(load, name, signals):
    def renamed(session, number, topic):
        answer(session, number, topic, 4, name=name)

    traces = chat(9, fault=renamed, when=(7, 9), version=lambda day: f"v{1 + (day >= 7)}")
    assert shifts(load(traces))["signal"].to_list() == signals


def test_what_an_incident_explains_is_no_shift(load):
    def outage(session, number, topic):
        (fail if number % 3 else slow)(session, number, topic)

    store = load(chat(9, fault=outage, when=(6, 7)))
    assert len(store.audit("reliability").tables["incidents"]) == 1
    assert shifts(store).is_empty()


def test_too_little_history_or_no_text_earns_no_pass(load):
    assert load(chat(2, 200)).audit("behaviour").verdict == "inconclusive"
    traces = chat(7)
    assert load(traces).audit("behaviour").verdict == "pass"
    for row in traces.tables["messages"]:
        row["ssot__ContentText__c"] = "NOT_SET"
    note = load(traces).audit("behaviour").indicator("open_shifts", "Agent").note
    assert note == "the messages lack text"


def test_successes_that_went_unhelped_are_counted_once_each(traces, load):
    for number in range(1000, 1006):
        answer(traces.session(), number)
    refuse()(traces.session(), 1, "Orders")
    loop(traces.session(), 2, "Orders")
    both, helped_later = traces.session(), traces.session()
    for session in (both, both, helped_later):
        refuse()(session, 3, "Orders")
    answer(helped_later, 4)
    fail(traces.session(), 5, "Orders")
    result = load(traces.settle()).audit("reliability")
    figure = result.indicator("unhelped_successes")
    assert (figure.numerator, figure.denominator) == (3, 10)
    assert result.tables["unhelped"]["refused", "looping", "rated_bad"].row(0) == (2, 2, 0)


@pytest.mark.parametrize(
    ("output", "is_empty"),
    [
        ("[]", True),
        ("{}", True),
        ('{"actionName": "a", "actionResponse": {"__action_execution_status__": "success"}}', True),
        ("{'actionResponse': {'order': None, 'found': False}}", True),
        ('{"actionResponse": {"records": [], "message": "Nothing found"}}', True),
        ('{"actionResponse": {"knowledgeSummary": "", "citationSources": {"a": 1}}}', True),
        ('{"actionResponse": {"knowledgeSummary": "Yes", "citationSources": []}}', False),
        ('{"actionResponse": {"status": "paid", "errors": []}}', False),
        ('{"actionResponse": {"balance": 0}}', False),
        ('["a"]', False),
        ("Transfer successful", False),
        ('{"mgr.tool.status": "success"}', None),
    ],
)
def test_which_results_are_empty(traces, load, output, is_empty):
    traces.session().turn(step("ACTION_STEP", output=output))
    assert load(traces).sql("select is_empty_result from sf_steps").item() is is_empty


def test_in_a_lifelike_org_only_the_planted_faults_are_shifts():
    def fault(kind, day, rate=0.3):
        return Fault(kind, "Agent", START + timedelta(day), timedelta(1.5), rate)

    faults = {
        "refusals": fault("refusal", 8),
        "latency": fault("slowdown", 14, 1),
        "traffic": fault("silence", 29, 1),
        "repeats": fault("loop", 31),
    }
    scenario = Scenario(
        days=35,
        agents=(Agent("Agent", 80),),
        faults=tuple(faults.values()),
        is_lifelike=True,
        has_every_source=False,
        prompt_characters=30,
    )
    store = afaudit.open()
    store.import_files(simulate(scenario).export(Path("export")))
    # A loop also goes without its action.
    found = shifts(store).remove(signal="actions")
    assert found["signal"].to_list() == list(faults)
    for signal, started_at in found["signal", "started_at"].rows():
        assert abs(started_at - faults[signal].started_at) < timedelta(hours=12)


def office(traces, days, per_day, zone="UTC", first_day=0):
    """Weekdays from nine to five in that zone. `per_day` is a function of the day."""
    random = Random(0)
    for day in (day for day in range(first_day, days) if day % 7 < 5):
        opens = moment(day * DAY).replace(hour=9, tzinfo=ZoneInfo(zone)) - START
        for place in range(per_day(day)):
            at = opens.total_seconds() + random.random() * DAY / 3
            answer(traces.session(at), (day + 50) * 1000 + place)
    return traces


def test_a_collapse_of_traffic_does_not_become_the_usual(traces, load):
    store = load(office(traces, 47, lambda day: 100 if day < 16 else 10))
    (found,) = shifts(store).to_dicts()
    assert (found["signal"], found["ended_at"]) == ("traffic", None)
    assert abs(found["started_at"] - moment(16 * DAY)) < timedelta(hours=12)


def test_a_change_of_clocks_in_the_agents_zone_is_no_silence(traces, load):
    office(traces, 11, lambda day: 120, "America/Los_Angeles", first_day=-14)
    assert shifts(load(traces)).is_empty()


@pytest.mark.parametrize(("fault", "signals"), [(hand_over, []), (refuse(), ["refusals"])])
def test_a_new_topic_may_hand_over_by_design_but_not_refuse(load, fault, signals):
    traces = chat(
        12, fault=lambda session, number, _: fault(session, number, "New"), when=(8, 12), rate=0.3
    )
    assert shifts(load(traces))["signal"].to_list() == signals


def test_an_agent_that_has_only_just_begun_is_inconclusive(load):
    traces = chat(4)
    for number in (1, 2):
        answer(traces.session(5 * DAY, agent="New"), number)
    assert load(traces).audit("behaviour").indicator("open_shifts", "New").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("reply", "is_refusal"),
    [
        ("I can\u2019t do that.", True),
        (" ", True),
        ("I can't wait for you to try it!", False),
        ("You can't miss it.", False),
    ],
)
def test_which_replies_decline(traces, load, reply, is_refusal):
    traces.session().turn(reply=reply)
    assert load(traces).sql("select has_refusal from conversation_facts").item() is is_refusal
