"""From findings to problems: their ids, states, notes, postmortems and test cases."""

import json
from pathlib import Path

import pytest
import yaml

import afaudit
from afaudit.errors import BadFile, BadSetting, NotFound
from afaudit.people.masking import masked
from benchmarks.problem_naming import PLANTED, dated_demo, score
from tests.agents import answer, chat, fail, loop
from tests.traces import DAY, HOUR, MARKUP, action, moment, stamp

CPU = "System.LimitException: Apex CPU time limit exceeded"


def breaks(name, error=CPU, only=None, text="Refund order A{}, says ann@example.com"):
    def fault(session, number, topic):
        if only in (None, topic):
            answer(session, number, topic)
            session.turn(action(name, fails=error), topic=topic, text=text.format(number))
        else:
            answer(session, number, topic)

    return fault


def outages(days, *spans, fault=fail, **details):
    def write(session, number, topic):
        is_inside = any(start <= session.clock / DAY < end for start, end in spans)
        (fault if is_inside else answer)(session, number, topic)

    return chat(days, fault=write, when=(0, days), **details)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return dated_demo(tmp_path_factory.mktemp("demo"))


def test_each_planted_cause_of_the_demo_is_one_problem(demo):
    problems = demo.problems()
    assert score(problems) == (dict.fromkeys(PLANTED, 1), [])
    assert [problem.title.split()[:2] for problem in problems[:3]] == [
        ["Fulfilment", "missed"],
        ["Billing_Agent", "makes"],
        ["Billing_Agent", "refuses"],
    ]
    explained = {finding for problem in problems for _, finding in problem.findings}
    findings = [finding for result in demo.check().values() for finding in result.findings]
    assert [own.title for own in findings if own.severity == "high" and own not in explained] == []


def test_a_postmortem_agrees_with_the_audits_and_knows_what_the_org_has(demo):
    overview = demo.overview()
    by_word = {word: own for own in overview.problems for word in own.title.split()}
    breaches = overview.results["capacity"].indicator("governor_breaches").value
    came_with = overview.tables["timeline"]["came_with"]
    assert f"Apex CPU time limit ({breaches})" in " ".join(came_with)
    assert "NightlyRollup" not in " ".join(came_with)
    assert f"the first of {breaches}" in repr(demo.show(by_word["CPU"].id))
    outage = by_word["unavailable:"]
    assert [own.planned for own in outage.occurrences] == ["the test model_outage_drill", None]
    assert "The breaker took 38 min" in outage.remedy
    assert "add that" not in outage.remedy
    drill = demo.show(outage.id, on="2026-11-05")
    assert (drill.occurrence.conversations, drill.defences[0]) == (
        26,
        "The breaker for Service_Agent opened after 55.5 s.",
    )


def test_a_limit_in_one_action_is_one_problem_with_one_id_and_an_owner(load, run):
    traces = outages(7, (3, 3.6), fault=breaks("refund", only="Returns"))
    owners = "[owners.Service]\nagents = ['Agent']\n[owners.Payments]\nactions = ['refund']"
    store = load(traces, owners)
    (listed,) = run("problems", "--json", "--store", store.path).json()
    assert [listed[name] for name in ("title", "state", "owner", "conversations")] == [
        "Apex CPU time limit in refund",
        "fixed",
        "Payments",
        18,
    ]
    assert {own["audit"] for own in listed["findings"]} == {"reliability"}
    assert store.problems(since="4d")[0].id == store.problems(agent="Agent")[0].id == listed["id"]
    shown = store.show(listed["id"].upper())
    assert shown.traits["trait", "value"].rows() == [("action", "refund"), ("topic", "Returns")]
    assert "18 conversations of Agent failed, which spent 85.7% of" in shown.impact[-1]
    for option in ([], ["--json"], ["--markdown"]):
        ran = run("show", listed["id"], *option, "--store", store.path)
        assert ("refund" in ran.out, "ann@" in ran.out) == (True, False)


def test_two_broken_actions_are_two_problems_and_one_model_outage_is_one(load):
    def fault(session, number, topic):
        breaks("refund" if session.clock < 2 * DAY else "cancel", "NullPointerException")(
            session, number, topic
        )

    assert sorted(
        own.title for own in load(outages(5, (1, 1.3), (3, 3.3), fault=fault)).problems()
    ) == [
        "Null pointer in cancel",
        "Null pointer in refund",
    ]
    both = outages(3, (1, 1.3), traces=outages(3, (1, 1.3)), agent="Sales")
    (problem,) = load(both).problems()
    assert (problem.agents, problem.conversations, len(problem.occurrences)) == (
        ["Agent", "Sales"],
        36,
        1,
    )
    assert "No log shows a circuit breaker or a fallback" in problem.remedy


@pytest.mark.parametrize(
    ("days", "spans", "state"),
    [
        (3, [(2.7, 3)], "new"),
        (4, [(2.7, 4)], "continuing"),
        (4, [(2.7, 3)], "fixed"),
        (4, [(1, 1.3), (3.7, 4)], "returned"),
    ],
)
def test_states(load, days, spans, state):
    assert [problem.state for problem in load(outages(days, *spans)).problems()] == [state]


def test_a_small_old_incident_does_not_explain_a_steady_miss(load):
    def fault(session, number, topic):
        is_failed = number % 8 == 0 or DAY <= session.clock < 1.2 * DAY
        (fail if is_failed else answer)(session, number, topic)

    problems = load(chat(8, fault=fault, when=(0, 8))).problems()
    assert [(own.title, own.main.is_lasting) for own in problems] == [
        ("Agent missed its 95% success target", True),
        ("The language model is unavailable: HTTP 503", False),
    ]


def test_a_bad_release_and_what_it_shifts_are_one_problem(load):
    traces = chat(9, fault=loop, when=(7, 9), rate=0.3, version=lambda day: f"v{1 + (day >= 7)}")
    (problem,) = load(traces).problems()
    assert problem.title == "Roll back Agent v2: it repeats more than v1"
    assert {audit for audit, _ in problem.findings} == {"behaviour", "resilience"}


def test_a_declared_incident_says_so_and_ranks_last(load):
    def fault(session, number, topic):
        (fail if session.clock < 2 * DAY else breaks("refund"))(session, number, topic)

    declared = f"[[declared]]\nsince = '{stamp(DAY)}'\nuntil = '{stamp(2 * DAY)}'\nreason = 'Move'"
    overview = load(outages(5, (1, 1.9), (3, 3.2), fault=fault), declared).overview()
    assert [own.main.planned for own in overview.problems] == [None, "the declared window: Move"]
    assert overview.first_fixes == [overview.problems[0]]


def test_only_what_happened_more_than_usual_came_with_an_incident(load):
    traces = outages(12, (9.05, 9.2))
    jobs = [("Nightly", day + 0.1) for day in range(12)] + [("Rare", 9.06), ("Earlier", 8.99)]
    for name, day in jobs:
        values = {
            "ApexClass.Name": name,
            "JobType": "Queueable",
            "Status": "Failed",
            "NumberOfErrors": "1",
        }
        traces.record("jobs", "707", CreatedDate=day * DAY, **values)
    assert (
        load(traces).overview().tables["timeline"]["came_with"].item() == "Async failures: Rare (1)"
    )


def test_an_acceptance_holds_until_the_problem_doubles_and_changes_no_verdict(load):
    store = load(outages(3, (2.7, 3)))
    id, verdict = store.problems()[0].id, store.check().verdict
    with pytest.raises(BadSetting, match="not in the future"):
        store.note(id, "Known", accept_until="2026-01-01")
    with pytest.raises(NotFound, match="no problem P-0"):
        store.note("P-0", "Known")
    store.note(id, MARKUP, accept_until="2999-01-01")
    copy = afaudit.open(store.backup("copy.duckdb"))
    assert (copy.problems()[0].state, copy.check().verdict) == ("accepted", verdict)
    assert copy.overview().first_fixes == []
    assert "<img" not in copy.show(id)._repr_html_()
    assert "onerror" not in json.dumps(copy.overview().to_dict(), default=str)
    store.import_files(outages(3.5, (2.7, 4)).export(Path("more")))
    (problem,) = store.problems()
    assert (problem.id, problem.state, problem.notes[0].text) == (id, "new", MARKUP)


def test_a_purge_reaches_notes(load):
    store = load(outages(2, (1, 1.3)))
    id = store.problems()[0].id
    session = store.conversations(failed=True)["session_id"][-1]
    for text in ("Told by zed@example.com", f"As in {session.upper()}.", "A bad certificate"):
        store.note(id, text)
    assert store.purge(people=["zed@example.com"]).rows == {"Notes on problems": 1}
    store.purge(sessions=[session])
    assert [note.text for note in store.show(id).problem.notes] == [None, None, "A bad certificate"]
    assert b"zed@example" not in store.path.read_bytes()


def test_a_problem_from_before_the_window_can_still_be_opened(load):
    store = load(outages(3, (1, 1.3)), "window_days = 5")
    id = store.problems()[0].id
    store.import_files(outages(12, (1, 1.3)).export(Path("more")))
    assert not store.problems()
    assert store.show(id).occurrence.conversations == 18


def test_a_problem_becomes_tests_whose_results_say_if_it_is_mended(load, run):
    wordings = ("Refund order A{}, says ann@example.com", "Call +1 415 555 {}", "no", "退款 {}")

    def fault(session, number, topic):
        breaks("refund", text=wordings[number % 4])(session, number, topic)

    store = load(outages(3, (2, 2.4), fault=fault))
    id = store.problems()[0].id
    ran = run("tests", id, "--out", "spec.yaml", "--store", store.path)
    assert (ran.code, "Masking misses names" in ran.err) == (0, True)
    assert Path("spec.yaml").stat().st_mode & 0o777 == 0o600
    cases = yaml.safe_load(Path("spec.yaml").read_text())["testCases"]
    assert {case["utterance"] for case in cases} == {
        "Refund order [number], says [email]",
        "Call [number]",
        "no",
        "退款 [number]",
    }
    assert all(case["expectedActions"] == ["refund"] for case in cases)
    assert [(own["role"], own["message"]) for own in cases[0]["conversationHistory"]] == [
        ("user", "What does order [number] cost?"),
        ("agent", "Order [number] costs $[number]."),
    ]

    for hour, failing, words in (
        (-48, 0, ""),
        (0, 1, "3 pass and 1 fail"),
        (1, 0, "passes all of its 4"),
    ):
        results = [
            {
                "status": "COMPLETED",
                "inputs": {"utterance": case["utterance"].replace("[number]", "T-77")},
                "generatedData": {"topic": "Orders", "outcome": "Done"},
                "testResults": [
                    {"name": "topic", "result": "FAILURE" if place < failing else "PASS"}
                ],
            }
            for place, case in enumerate(cases)
        ]
        saved = {"status": "COMPLETED", "subjectName": "Agent", "testCases": results}
        Path("run.json").write_text(json.dumps(saved | {"startTime": stamp(3 * DAY + hour * HOUR)}))
        assert words in run("import", "run.json", "--store", store.path).err
        assert (words or "No result") in repr(store.show(id))

    Path("mine.yaml").write_text("name: mine")
    with pytest.raises(BadFile, match="did not write it"):
        store.tests(id, "mine.yaml")
    store.purge(before=moment(4 * DAY))
    with pytest.raises(NotFound, match="purged"):
        store.tests(id)


def test_a_misrouted_request_expects_the_topic_of_those_like_it(load):
    def fault(session, number, topic):
        if session.clock > 7 * DAY and number % 4 == 1:
            session.turn(topic="Off_Topic", text="I want to send back these shoes", reply="No.")
        elif topic == "Returns":
            session.turn(
                action("start_return"),
                topic=topic,
                text=f"Send back my shoes {number}",
                reply=f"Yes, {number}?",
            )
        else:
            answer(session, number, topic)

    store = load(chat(9, fault=fault, when=(0, 9)))
    (case,) = yaml.safe_load(store.tests(store.problems()[0].id))["testCases"]
    assert (case["expectedTopic"], case["expectedActions"]) == ("Returns", ["start_return"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mail Ann.Lee+x@mail.example.com.", "Mail [email]"),
        ("ann [at] example.com please", "[email] please"),
        ("It is ann dot lee at example dot com", "It is [email]"),
        ("Meet at noon. Bye", "Meet at noon. Bye"),
        ("I am at home.Please call", "I am at home.Please call"),
        ("jane.roe @example.com or jane@ example.com", "[email] or [email]"),
        ("Open example.com/reset?token=abcDEF", "Open [link]"),
        ("Card 4111 1111 1111 1111, thanks", "Card [number], thanks"),
        ("Ring (415) 555-0132 now", "Ring [number] now"),
        ("Case 500Kb00000AbCdEIAV is open", "Case [id] is open"),
        ("电话是１３８００１３８０００谢谢", "电话是[number]谢谢"),
        ("See https://example.com/u/ann?t=1", "See [link]"),
        ("ORD-99812-XK was late", "ORD-[number] was late"),
        ("Nothing personal here", "Nothing personal here"),
    ],
)
def test_masking(text, expected):
    assert masked(text).rstrip(".") == expected


def test_two_actions_that_break_at_once_for_two_reasons_are_two_problems(load):
    def fault(session, number, topic):
        breaks(*(("refund", CPU) if number % 2 else ("cancel", "NullPointerException")))(
            session, number, topic
        )

    assert sorted(own.title for own in load(outages(3, (2, 2.5), fault=fault)).problems()) == [
        "Apex CPU time limit in refund",
        "Null pointer in cancel",
    ]


def test_a_day_opens_its_own_occurrence_or_none(load):
    store = load(outages(5, (1.8, 1.99), (2.6, 2.9)))
    id = store.problems()[0].id
    assert store.show(id, on=moment(2 * DAY).date()).occurrence.started_at >= moment(2.6 * DAY)
    with pytest.raises(NotFound, match="did not occur then"):
        store.show(id, on=moment(4 * DAY).date())
    with pytest.raises(BadSetting, match="not UTF-8"):
        store.note(id, "caf\udce9")


def test_a_tentative_problem_that_goes_is_not_listed_as_fixed(traces, load):
    store = load(traces.many(60).many(4, every=900, fails=True))
    assert [own.main.is_tentative for own in store.problems()] == [True]
    store.import_files(traces.many(100, at=HOUR).export(Path("more")))
    assert not store.problems()


def test_late_rows_with_no_new_failure_do_not_take_back_a_recovery(traces, load):
    store = load(traces.many(100).many(20, at=2 * HOUR, fails=True).many(14, at=2.4 * HOUR))
    assert [own.state for own in store.problems()] == ["fixed"]
    store.remove(since=moment(2.52 * HOUR))
    assert not store.audit("reliability").tables["incidents"]["is_settled"].item()
    assert [own.state for own in store.problems()] == ["fixed"]
