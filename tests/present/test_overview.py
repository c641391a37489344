from hashlib import sha256

import pytest

from afaudit.errors import BadSetting, NotFound, ReportFailed
from tests.traces import DAY, HOUR, action, stamp


def test_a_good_average_does_not_hide_an_agent_and_the_previous_period_is_beside_it(traces, load):
    traces.many(40).many(4, at=HOUR, every=HOUR, fails=True)
    traces.many(400, at=DAY).many(40, at=DAY, agent="Small").many(
        4, at=DAY, every=HOUR, agent="Small", fails=True
    )
    success, *_, gaps = load(traces).overview(since="2026-11-03", until="2026-11-04").tiles
    assert (success.reading.value, success.reading.verdict, success.reading.note) == (
        "99.1%",
        "breach",
        "for Small",
    )
    assert (success.change, success.previous, gaps.reading.note) == (
        "▲ Better than",
        "90.9%",
        "not monitored",
    )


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
    assert tables["trend"].tail(3).select("month", "Conversation success").rows() == [
        ("2026-09", "–"),
        ("2026-10", "100.0%"),
        ("2026-11", "100.0%"),
    ]
    assert store.overview().tables["restated"].is_empty()
    store.import_files(traces.many(10, at=DAY, every=DAY, fails=True).export(tmp_path / "late"))
    later = store.overview().tables
    restated = later["restated"].filter(
        month="2026-11", figure="Conversation success", agent="Agent"
    )
    assert (restated["when_closed"].item().split()[0], restated["now"].item()) == (
        "100.0%",
        "80.0% breach",
    )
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
