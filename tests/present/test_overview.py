from dataclasses import replace
from hashlib import sha256

import pytest

import afaudit
from afaudit.audits.core.result import Indicator
from afaudit.audits.overview.periods import Restatement
from afaudit.audits.reliability.measures import CONVERSATION_SUCCESS
from afaudit.errors import BadSetting, NotFound, ReportFailed
from afaudit.present.overview import _restated
from afaudit.present.readings import reason
from afaudit.review.labels import Label
from afaudit.simulator import simulate
from tests.audits.planted import HEALTHY, SETTINGS
from tests.review.orders import orders
from tests.traces import DAY, HOUR, action, stamp


def test_a_good_average_does_not_hide_an_agent_and_the_previous_period_is_beside_it(traces, load):
    traces.many(40).many(4, at=HOUR, every=HOUR, fails=True)
    traces.many(400, at=DAY).many(40, at=DAY, agent="Small").many(
        4, at=DAY, every=HOUR, agent="Small", fails=True
    )
    overview = load(traces).overview(since="2026-11-03", until="2026-11-04")
    card = overview.scorecard
    shown = [
        (line.name, cell.reading.value, cell.reading.verdict, cell.trend)
        for line in (*card.agents, card.everyone)
        for cell in [line.cells["conversation_success"]]
    ]
    assert shown == [
        ("Small", "90.9%", "breach", ""),
        ("Agent", "100.0%", "pass", "▲ better, was 90.9%"),
        ("All agents", "99.1%", "pass", "▲ better, was 90.9%"),
    ]
    assert overview.reason.startswith(
        "Conversation success for Small: 90.9%, against a target of 95%"
    )
    assert "- Events: not monitored" in overview.markdown()
    assert "| Small | 90.9% ✕ Breach" in overview.markdown()
    assert {practice.status for practice in overview.guidance} == {"cannot see"}


def test_errors_that_differ_only_in_their_values_are_one_problem(traces, load):
    for number in range(30):
        traces.session(number * 60).turn(
            action(fails=f"Order A{number} has no shipping address on file")
        )
        kind = ("gold", "silver")[number % 2]
        traces.session(number * HOUR).turn(
            action(fails=f"The warranty for {kind} member {number} has expired")
        )
    problems = load(traces).overview().tables["problems"]
    assert sorted(problems["failed_turns", "trend"].rows()) == [(30, "steady"), (30, "stopped")]
    assert "address" not in str(problems.rows())


def test_from_a_number_to_its_conversations_to_one_trace(reference):
    result = reference.audit("reliability", agent="HR_Helper")
    success, failed = result.indicator("conversation_success"), result.conversations(failed=True)
    assert len(failed) == success.denominator - success.numerator == 3
    assert reference.show(failed["session_id"][0]).outcome == "error"
    with pytest.raises(NotFound, match="Did you mean 'timeout'"):
        result.conversations(outcome="timeouts")


def test_figures_show_with_and_without_declared_windows(traces, load):
    traces.many(100).many(20, at=2 * HOUR, fails=True).many(100, at=3 * HOUR)
    declared = (
        f"[[declared]]\nsince = '{stamp(2 * HOUR)}'\nuntil = '{stamp(3 * HOUR)}'\nreason = "
        "'Upgrade'"
    )
    result = load(traces, declared).audit("reliability")
    names = (
        "conversation_success",
        "conversation_success_undeclared",
        "mtbf_hours",
        "mtbf_hours_undeclared",
    )
    assert [result.indicator(name).denominator for name in names] == [220, 200, 1, 0]
    assert (result.verdict, result.tables["declared"]["reason"].item()) == ("breach", "Upgrade")


def test_a_closed_month_is_recorded_and_late_rows_restate_it(traces, load, tmp_path):
    # In Auckland, the second lot falls in December and the third in October.
    traces.many(116, at=-1.5 * DAY, every=6 * HOUR, agent="Other").many(
        3, at=27.8 * DAY, every=5 * HOUR
    )
    traces.many(37).many(5, at=28.6 * DAY, fails=True).many(30, at=-2 * DAY)
    store = load(traces, 'timezone = "Pacific/Auckland"')
    report = store.report(month="2026-11", final=True)
    tables = report.overview.tables
    assert tables["trend"].select("month", "Conversation success").rows() == [
        ("2026-11", "100.0%"),
        ("2026-10", "100.0%"),
    ]
    assert "Final report for 2026-11" in report.path.read_text()
    assert store.overview().tables["restated"].is_empty()
    store.import_files(traces.many(10, at=DAY, every=DAY, fails=True).export(tmp_path / "late"))
    later = store.overview().tables
    restated = later["restated"].filter(
        month="2026-11", figure="Conversation success", agent="Agent"
    )
    assert restated["when_closed"].item().startswith("100.0%; 40 of 40 conversations; target 95%")
    assert restated["now"].item() == "80.0%; 40 of 50 conversations; target 95%; breach"
    assert (
        later["final_months"]["report_sha256"].item()
        == sha256(report.path.read_bytes()).hexdigest()
    )
    assert store.overview(agent="Agent").tables["restated"]["agent"].unique().to_list() == ["Agent"]
    for error, words, options in (
        (ReportFailed, "closed already", {"month": "2026-11"}),
        (ReportFailed, "traces do not cover 2026-10", {"month": "2026-10"}),
        (ReportFailed, "not over", {"month": "2999-01"}),
        (ReportFailed, "whole month", {}),
        (BadSetting, "2026-11", {"month": "November"}),
    ):
        with pytest.raises(error, match=words):
            store.report(final=True, **options)
    store.reopen("2026-11", "Rows came late")
    with pytest.raises(NotFound, match="not a closed month"):
        store.reopen("2026-11", "Again")
    again = store.report(month="2026-11", final=True)
    assert again.overview.tables["final_months"]["reason"].to_list() == ["Rows came late"]
    assert len(list(again.path.parent.glob("2026-11-final*.html"))) == 2


def test_a_restatement_has_enough_digits_to_show_a_small_change():
    was, now = (
        Indicator(CONVERSATION_SUCCESS, part / 100_000, part, 100_000, target=0.9)
        for part in (96_101, 96_104)
    )
    row = _restated(Restatement("2026-11", was, now))
    assert (row["when_closed"][:7], row["now"][:7]) == ("96.101%", "96.104%")


def test_guidance_is_met_only_on_evidence(tmp_path):
    def statuses(name, **changes):
        (tmp_path / "afaudit.toml").write_text(SETTINGS)
        store = afaudit.open(f"{name}.duckdb")
        store.import_files(simulate(replace(HEALTHY, **changes)).export(tmp_path / name))
        return {own.guidance.split()[-1]: own.status for own in store.overview().guidance}

    healthy = statuses("healthy")
    assert "not met" not in healthy.values()
    assert (healthy["checked"], healthy["tests"]) == ("cannot see", "cannot see")
    defects = ("tight_headroom", "missed_events", "vanished_retries")
    faulty = statuses("faulty", defects=defects)
    for row in ("limits", "gaps", "letters"):
        assert (healthy[row], faulty[row]) == ("met", "not met")


def test_any_result_gives_the_conversations_that_it_faults(load):
    store = load(orders(6, 5))
    result = store.audit("grounding")
    flagged = store.sql("select distinct session_id from grounding_scores where not grounded")
    for behind in (result.conversations(), result.conversations(failed=True)):
        assert sorted(behind["session_id"]) == sorted(flagged["session_id"])
    assert (len(flagged), len(store.audit("events").conversations())) == (5, 0)
    assert "6 of 11 responses" in result.indicator("detector_grounded_rate")._repr_html_()


def test_a_count_that_is_weighted_up_from_labels_says_so(load):
    store = load(orders(40, 0))
    store.grounding.sample(size=10)
    first, *others = (item.response_id for item in store.grounding.to_review())
    store.grounding.label(
        [Label(first, "me", "cannot_tell"), *(Label(id, "me", "grounded") for id in others)]
    )
    share = store.audit("grounding").indicator("unverifiable_share")
    assert (share.numerator, share.note) == (
        4,
        'an estimate, weighted up from 1 label of "cannot tell"',
    )


def test_the_worst_miss_is_named_and_a_clean_period_is_better_than_an_incident(traces, load):
    traces.many(100).many(20, at=2 * HOUR, fails=True).many(100, at=3 * HOUR)
    for agent, failures in (("Agent", 4), ("Zeta", 9)):
        traces.many(40, at=DAY, agent=agent)
        traces.many(failures, at=DAY, every=200, agent=agent, fails=True)
    overview = load(traces).overview(since="2026-11-03", until="2026-11-04")
    assert reason(overview.results["reliability"]).startswith("Conversation success for Zeta")
    assert overview.reason == "Targets are missed by Zeta and Agent."
    assert (
        overview.scorecard.agents[1].cells["mtbf_hours"].trend == "▲ better, had 1 incident before"
    )


def test_a_problem_that_is_over_and_left_no_breach_is_not_where_to_start(traces, load):
    traces.many(300).many(10, at=6 * HOUR, fails=True).many(100, at=7 * HOUR)
    overview = load(traces).overview()
    assert ([own.state for own in overview.problems], overview.first_fixes) == (["fixed"], [])
