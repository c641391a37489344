"""The release decision."""

import json
from pathlib import Path

import pytest

from tests.agents import answer, chat, fail, loop, refuse
from tests.sources.test_agent_tests import evaluated
from tests.traces import DAY, moment


def released(day):
    return lambda today: "v1" if today < day else "v2"


def slow(session, number, topic):
    answer(session, number, topic, 9)


def test_a_release_that_breaks_most_conversations_is_rolled_back(load, run):
    traces = chat(8, 20, fault=fail, when=(2, 8), rate=0.67, version=released(2))
    store = load(chat(8, 20, traces=traces, agent="Sales"))
    ran = run("compare", "Agent", "--json", "--store", store.path)
    assert (ran.code, ran.json()["decision"]) == (1, "roll_back")
    success = ran.json()["measures"][0]
    assert (success["old_value"], success["old_count"], success["new_count"]) == (1, 40, 120)
    assert {row["reason"] for row in ran.json()["new_errors"]} == {"HTTP 503"}
    result = store.audit("resilience")
    assert result.indicator("release_success_change", "Agent").verdict == "breach"
    short = store.audit("resilience", since=moment(7 * DAY))
    assert short.tables["release_measures"].equals(result.tables["release_measures"])
    assert store.compare("Agent", "v2", "v1").decision != "roll_back"


@pytest.mark.parametrize(
    ("measure", "fault", "rate"),
    [("refusals", refuse(), 0.2), ("repeats", loop, 0.2), ("latency", slow, 1)],
)
def test_a_release_that_fails_quietly_is_rolled_back(load, measure, fault, rate):
    comparison = load(chat(6, fault=fault, when=(4, 6), rate=rate, version=released(4))).compare(
        "Agent"
    )
    assert comparison.decision == "roll_back"
    assert measure in comparison.measures.filter(status="worse")["measure"]


def test_no_difference_is_not_enough_and_the_forecast_holds(load, run):
    early = load(chat(11, 100, version=released(10)))
    ran = run("compare", "Agent", "--json", "--store", early.path)
    assert (ran.code, ran.json()["decision"]) == (3, "wait")
    assert early.audit("resilience").verdict == "inconclusive"
    more = ran.json()["more_conversations"]
    assert (
        load(chat(11 + more / 200, 100, version=released(10))).compare("Agent").decision == "wait"
    )
    later = load(chat(11 + more / 90, 100, version=released(10)))
    assert run("compare", "Agent", "--store", later.path).code == 0
    assert later.audit("resilience").verdict == "pass"


@pytest.mark.parametrize(
    ("fault", "when", "decision"),
    [
        (fail, (2, 3), "keep"),
        (fail, (5.8, 6.3), "keep"),
        (fail, (9, 10), "keep"),
        (fail, (11.7, 12), "wait"),
        (fail, (9, 12), "roll_back"),
        (fail, (6, 7), "roll_back"),
        (refuse(), (9, 10), "keep"),
        (refuse(), (10, 12), "wait"),
    ],
)
def test_an_outage_is_left_out_only_on_evidence(load, fault, when, decision):
    comparison = load(chat(12, 100, fault=fault, when=when, version=released(6))).compare("Agent")
    assert comparison.decision == decision
    assert comparison.incidents["is_left_out"].to_list() == [decision != "roll_back"]


@pytest.mark.parametrize(
    ("start", "end", "decision"), [(8, 10, "keep"), (10, 12, "wait"), (6, 12, "roll_back")]
)
def test_handoffs_that_fail_long_after_a_release_are_not_its_fault(load, start, end, decision):
    def write(session, number, topic):
        if number % 5:
            answer(session, number, topic)
        else:
            status = "Declined" if start <= session.clock / DAY < end else "Closed"
            session.turn(topic=topic, reply=f"A{number}").escalate().end().work(status)

    traces = chat(12, 150, fault=write, when=(0, 12), version=released(6))
    assert load(traces).compare("Agent").decision == decision


def test_an_outage_at_the_release_is_left_out_if_another_agent_failed_with_it(load):
    traces = chat(12, 100, fault=fail, when=(6, 7), version=released(6))
    store = load(chat(12, 20, fault=fail, when=(6, 7), traces=traces, agent="Sales"))
    comparison = store.compare("Agent")
    assert (comparison.decision, comparison.incidents["why"][0]) == ("keep", "Sales failed with it")
    assert comparison.measures["new", "new_with_incidents"].row(0) == ("100.0%", "83.3%")


def test_a_version_is_compared_with_the_one_that_it_replaced(load):
    def version(day):
        return "v2" if 3 <= day < 4 else "v1" if day < 6 else "v3"

    def refusing_unless_v1(session, number, topic):
        is_old = version(session.clock / DAY) == "v1"
        (answer if is_old else refuse())(session, number, topic)

    store = load(chat(8, fault=refusing_unless_v1, when=(0, 8), rate=0.3, version=version))
    comparison = store.compare("Agent")
    assert (comparison.old, comparison.new, comparison.decision) == ("v1", "v3", "roll_back")


@pytest.mark.parametrize("fault", [refuse(topic="Renamed"), refuse("Please see our help centre.")])
def test_harm_counts_in_a_new_topic_and_in_any_words(load, fault):
    store = load(chat(6, fault=fault, when=(4, 6), rate=0.3, version=released(4)))
    assert store.compare("Agent").decision == "roll_back"


def test_a_late_shift_counts_if_the_old_version_ran_beside_it_unharmed(load):
    traces = chat(12, 40, fault=refuse(), when=(7, 10), rate=0.7, version=lambda day: "v2")
    store = load(chat(12, 40, traces=traces, seed=1))
    assert store.compare("Agent", "v1", "v2").decision == "roll_back"


@pytest.mark.parametrize("broken_from", [4, 3.9])
def test_an_earlier_failure_does_not_excuse_a_broken_version_for_long(load, broken_from):
    def version(day):
        return "v1" if day < 4 else "v2" if day < 4.5 else "v3"

    store = load(chat(8, fault=fail, when=(broken_from, 8), rate=0.7, version=version))
    assert store.compare("Agent", "v1", "v3").decision == "roll_back"


def test_a_harder_mix_of_topics_is_not_the_versions_fault(traces, load):
    for place in range(1200):
        is_new = place >= 600
        is_hard = (place % 10 == 0) != is_new
        session = traces.session(place * 600, version="v2" if is_new else "v1")
        answer(session, 1000 + place, "Refunds" if is_hard else "Orders", 12 if is_hard else 3)
    latency = load(traces).compare("Agent").measures.row(1, named=True)
    assert latency["new_value"] > 2 * latency["old_value"]
    assert (latency["change"], latency["status"]) == ("+0.0 s", "no worse")


def test_without_messages_a_release_is_not_kept(load):
    store = load(chat(12, 100, version=released(6)), without=["messages"])
    assert store.compare("Agent").decision == "wait"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Agnet"], "no agent named 'Agnet'"),
        (["Agent", "v1"], "Name both"),
        (["Agent", "v1", "v9"], "'v9' is no version"),
        (["Agent", "v1", "v1"], "two that differ"),
        (["Sales"], "only v1 of Sales"),
    ],
)
def test_a_wrong_name_is_an_error(load, run, arguments, words):
    store = load(chat(1, 4, traces=chat(2, 4, version=released(1)), agent="Sales"))
    ran = run("compare", *arguments, "--store", store.path)
    assert (ran.code, words in ran.err) == (2, True)


def results(folder, *runs):
    """Each run is a letter for each test: passed, failed, or `-` for not run."""
    Path(folder).mkdir()
    for number, letters in enumerate(runs):
        tests = [
            evaluated(f"{folder}-{number}-{place}", is_pass=letter == "p") | {"id": f"case {place}"}
            for place, letter in enumerate(letters)
            if letter != "-"
        ]
        Path(folder, f"{number}.json").write_text(json.dumps({"result": {"tests": tests}}))
    return folder


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (["pppppf"], ["pppppf"], 0),
        (["pppppf"], ["pppppp"], 0),
        (["pppppp"], ["fppppp"], 3),
        (["pppppp"], ["-ppppp"], 3),
        (["pppppp"], ["fffffp"], 1),
        (["pppppp"] * 3, ["fppppp"] * 3, 1),
        (["pff"] * 5, ["fpp"] * 5, 1),
        (["pf" + "p" * 18] * 5, ["fp" + "p" * 18] * 5, 1),
        (["pp", "fp"], ["fp", "fp"], 3),
        (["pp", "fp", "pp"], ["fp", "fp", "pp"], 0),
    ],
)
def test_two_sets_of_test_results_gate_a_deployment_with_no_store(run, old, new, code):
    assert run("compare", "Agent", results("old", *old), results("new", *new)).code == code
    assert not Path("afaudit.duckdb").exists()


def test_results_that_cannot_be_read_stop_the_gate(run):
    results("old", "pp"), results("new", "pp", "pf")
    Path("new/1.json").write_text(Path("new/1.json").read_text()[:500])
    assert run("compare", "Agent", "old", "new").code == 2


def test_names_stay_text_in_a_notebook(load):
    store = load(chat(2, 20, version=lambda day: f"<b>{day // 1}"))
    html = store.compare("Agent")._repr_html_()
    assert ("&lt;b&gt;1.0" in html, "<b>1.0" in html) == (True, False)
