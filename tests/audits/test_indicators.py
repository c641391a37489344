"""Each indicator and verdict, on traffic small enough to work out by hand."""

import pytest
from pytest import approx

from tests.traces import DAY, HOUR, Traces, action, moment, stamp, step


def success(store, **options):
    return store.audit("reliability", **options).indicator("conversation_success", "Agent")


def scattered(good, bad):
    """Failures two hours apart with the successes between them, so that they are no incident."""
    traces = Traces()
    return traces.many(good, every=2 * HOUR * max(bad, 1) / good).many(
        bad, at=1, every=2 * HOUR, fails=True
    )


@pytest.mark.parametrize(
    ("good", "bad", "verdict", "note"),
    [
        (38, 2, "pass", None),
        (37, 3, "breach", "within noise"),
        (33, 7, "breach", None),
        (29, 0, "inconclusive", "fewer than 30 to go on"),
        (18, 2, "inconclusive", "fewer than 30 to go on"),
        (6, 4, "breach", None),
    ],
)
def test_success_verdict(load, good, bad, verdict, note):
    found = success(load(scattered(good, bad)))
    assert (found.numerator, found.denominator) == (good, good + bad)
    assert (found.value, found.verdict, found.note) == (good / (good + bad), verdict, note)


def test_pending_conversations_that_could_undo_a_pass_make_it_inconclusive(load):
    traces = scattered(39, 1).many(1, at=DAY, wait=None)
    assert success(load(traces)).verdict == "pass"  # 39 of 41 is 95.1%
    assert success(load(traces.many(1, at=DAY, wait=None))).verdict == "inconclusive"


def test_failures_of_no_known_agent_count_against_every_pass(load):
    traces = scattered(40, 0).many(3, at=DAY, fails=True)
    del traces.tables["participants"][-3:]
    assert success(load(traces), agent="Agent").verdict == "inconclusive"


def test_the_window_is_half_open_and_goes_by_the_start(traces, load):
    traces.session(DAY - 1).turn(after=60)
    traces.session(DAY).turn()
    traces.session(2 * DAY).turn()
    assert success(load(traces), since="2026-11-03", until="2026-11-04").denominator == 1


def test_dates_and_days_follow_the_configured_zone(traces, load):
    traces.many(1, at=DAY + 4 * HOUR).many(2, at=DAY + 5 * HOUR)
    result = load(traces, 'timezone = "America/New_York"').audit("reliability", since="2026-11-03")
    assert result.scope.since == moment(DAY + 5 * HOUR)
    assert result.tables["daily"].select("day", "judged").rows() == [(moment(DAY).date(), 2)]


def test_the_default_window_is_28_days_and_includes_the_newest_row(traces, load):
    found = success(load(traces.many(1).many(1, at=2 * DAY).many(1, at=29 * DAY)))
    assert found.denominator == 2


def test_test_traffic_is_judged_on_request(traces, load):
    traces.session(channel="Builder").turn()
    store = load(traces)
    result = store.audit("reliability")
    assert result.verdict == "no_data"
    assert "--include-test" in " ".join(result.notes)
    assert success(store, include_test=True).denominator == 1


def test_targets_per_agent_and_topic(load):
    traces = scattered(36, 4).many(30, agent="Other")
    config = """
        [agents.Agent]
        success_target = 0.9
        [agents.Agent.topics.Orders]
        success_target = 0.99
    """
    result = load(traces, config).audit("reliability")
    verdicts = {(one.name, one.agent): one.verdict for one in result.indicators if one.verdict}
    assert verdicts == {
        ("conversation_success", "Agent"): "pass",
        ("topic_success", "Agent"): "breach",
        ("conversation_success", "Other"): "pass",
    }
    assert "6-hour" not in " ".join(result.notes)


def test_error_budget(load):
    result = load(scattered(45, 5)).audit("reliability")
    # 5% of 50 is 2.5, so the third failure, at four hours, spends it.
    assert result.tables["error_budgets"].rows() == [("Agent", 50, 5, 2, 2.0, moment(4 * HOUR + 1))]
    assert result.indicator("burn_rate", "Agent").value == 2
    assert "5 failed and 2 were allowed" in result.findings[0].evidence


def test_a_burn_rate_alert_is_found_in_the_middle_of_the_window(traces, load):
    traces.many(20).many(20, at=HOUR, fails=True).many(400, at=8 * HOUR)
    alerts = load(traces).audit("reliability").tables["burn_alerts"].filter(action="page")
    # The 30th conversation starts at 1:09, and half of all 40 is ten times the allowed 5%.
    assert alerts["started_at"].to_list() == [moment(HOUR + 600)]
    assert alerts["peak_burn_rate"][0] == approx(10)


def test_a_rule_that_can_never_fire_is_named(load):
    result = load(scattered(40, 0), "[reliability]\nsuccess_target = 0.8").audit("reliability")
    assert "6-hour burn-rate alert can never fire" in " ".join(result.notes)


def test_a_turn_with_no_reply_is_the_slowest(traces, load):
    for wait in [*range(1, 42), None]:
        traces.session().turn(wait=wait)
    result = load(traces.settle(), "[reliability]\nlatency_p95_target_seconds = 38").audit(
        "reliability"
    )
    found = [result.indicator(f"reply_latency_p{p}_seconds", "Agent") for p in (50, 95, 99)]
    assert [one.value for one in found] == approx([21.5, 39.95, None])
    assert (found[1].denominator, found[1].verdict) == (42, "breach")


@pytest.fixture
def outage():
    """A turn a minute for 300 minutes. Those from minute 100 to minute 129 fail."""
    return Traces().many(100).many(30, at=6000, fails=True).many(171, at=7800)


def test_an_incident_and_its_mean_times(outage, load):
    result = load(outage).audit("reliability")
    (incident,) = result.tables["incidents"].to_dicts()
    assert (incident["started_at"], incident["ended_at"]) == (moment(6000), moment(7800))
    assert incident["detected_at"] == moment(6120)
    assert (incident["cause"], incident["failed_turns"]) == ("llm_unavailable", 30)
    mtbf, mttr, mttd, plain = (
        result.indicator(name, "Agent")
        for name in ("mtbf_hours", "mttr_minutes", "mttd_minutes", "hours_per_failed_conversation")
    )
    assert (mtbf.value, mtbf.verdict) == (4.5, None)
    assert (mtbf.low, mtbf.high) == approx((9 / 11.143, 9 / 0.050636), rel=1e-3)
    assert (mttr.value, mttr.low, mttd.value, plain.value) == (28, 27, 2, 4.5 / 30)
    finding = next(one for one in result.findings if "incident" in one.title)
    assert len(finding.session_ids) == 3
    assert "circuit breaker" in finding.remedy


def test_an_incident_is_listed_in_each_window_and_counted_where_it_starts(outage, load):
    store = load(outage)
    early = store.audit("reliability", until=moment(6060))
    late = store.audit("reliability", since=moment(7000))
    assert early.tables["incidents"].equals(late.tables["incidents"])
    assert [one.indicator("mtbf_hours").denominator for one in (early, late)] == [1, 0]
    assert late.indicator("mtbf_hours").numerator == approx((18000 - 7800) / HOUR)


def test_mean_time_targets(outage, load):
    config = "[reliability]\nmtbf_target_hours = 4\nmttr_target_minutes = 20"
    result = load(outage, config).audit("reliability")
    assert result.indicator("mtbf_hours", "Agent").verdict == "pass"
    assert result.indicator("mttr_minutes", "Agent").verdict == "breach"
    assert "Agent recovers too slowly" in [finding.title for finding in result.findings]


def test_with_no_incident_mtbf_is_a_lower_bound(traces, load):
    result = load(traces.many(31, every=HOUR), "[reliability]\nmtbf_target_hours = 20").audit(
        "reliability"
    )
    mtbf = result.indicator("mtbf_hours", "Agent")
    assert (mtbf.value, mtbf.low, mtbf.verdict) == (None, approx(10, rel=0.01), "inconclusive")
    assert "at least 10.0 h" in repr(result)


def test_an_incident_that_lasts_has_no_end_and_no_mttr(traces, load):
    result = load(traces.many(100).many(10, at=6000, fails=True)).audit("reliability")
    assert result.tables["incidents"]["ended_at"].to_list() == [None]
    assert result.indicator("mttr_minutes").value is None


def test_a_fallback_does_not_hide_an_outage(traces, load):
    traces.many(100)
    for minute in range(100, 110):
        traces.session(minute * 60).turn(step(error="HTTP 503")).fallback()
    result = load(traces).audit("reliability")
    assert (result.indicator("conversation_success").value, len(result.tables["incidents"])) == (
        1,
        1,
    )


def test_rows_that_are_missing_are_no_operating_time(traces, load):
    traces.many(61)
    kept = len(traces.tables["steps"])
    traces.many(61, at=2 * HOUR)
    del traces.tables["steps"][kept:]
    store = load(traces.many(61, at=4 * HOUR), "[reliability]\nmtbf_target_hours = 1")
    mtbf = store.audit("reliability").indicator("mtbf_hours", "Agent")
    assert (mtbf.numerator, mtbf.verdict) == (4, "inconclusive")


def test_a_run_of_pending_turns_is_a_finding(traces, load):
    result = load(traces.many(50).many(4, at=HOUR, wait=None)).audit("reliability")
    assert result.findings[0].title == "Agent may have stopped answering"


def office_hours(days, skip=()):
    traces = Traces()
    for day in days:
        for hour in range(9, 17):
            if (day, hour) not in skip:
                traces.many(8, at=day * DAY + hour * HOUR, every=400)
    return traces


def test_a_silence_at_a_busy_hour_is_a_finding_and_nights_and_weekends_are_not(load):
    traces = office_hours([0, 1, 2, 3, 4, 7], skip=[(2, 11), (2, 12)])
    result = load(traces).audit("reliability")
    assert result.tables["silences"].rows() == [
        ("Agent", moment(2 * DAY + 11 * HOUR), moment(2 * DAY + 13 * HOUR), 16, False, False)
    ]
    assert (result.verdict, result.findings[0].title) == ("pass", "Agent was silent for 2.0 h")


def test_a_day_missing_from_every_table_is_no_pass(load):
    result = load(office_hours([0, 1, 3, 4])).audit("reliability")
    assert (result.verdict, len(result.tables["holes"])) == ("inconclusive", 1)


def test_topics_and_actions_behind_failures_ignore_version_suffixes(traces, load):
    for planner, fails in (("16jKb000000XyZa", "Too many SOQL queries"), ("16jKb000000QrSt", None)):
        name = f"Orders_{planner}.Find_Order_179Kb000000AbCd"
        traces.session().turn(action(name, fails=fails), topic=f"Orders_{planner}")
    tables = load(traces).audit("reliability").tables
    assert tables["failing_topics"].rows() == [("Agent", "Orders", 1, 2, 0.5)]
    assert tables["failing_actions"].row(0)[:5] == ("Agent", "Find_Order", 1, 2, 0.5)
    assert tables["failure_modes"].row(0)[1:3] == ("governor_limit", "SOQL query limit")


def test_successes_that_salesforce_calls_unresolved_are_shown(traces, load):
    def verdict(value):
        result = f"InstructionAdherence: value=HIGH, explanation=x; TaskResolution: value={value}"
        return step("TRUST_GUARDRAILS_STEP", output=f'{{"mgr.sensitive.step.result": "{result}"}}')

    traces.session().turn(verdict("UNRESOLVED")).turn(verdict("FULLY_RESOLVED"))
    unsolved = traces.session().turn(verdict("UNRESOLVED"))
    table = load(traces).audit("reliability").tables["contradicted"]
    assert table.rows() == [("Agent", 2, 1, 1, 0, [unsolved.id])]


def test_a_thumbs_down_contradicts_a_success(traces, load):
    session = traces.session().turn(step() | {"GenerationId": "generation-1"})
    traces.tables["feedback"] = [
        {
            "feedbackId__c": id,
            "generationId__c": '"generation-1"',
            "feedback__c": rating,
            "timestamp__c": stamp(at),
        }
        for id, rating, at in (("1", "GOOD", 20), ("2", "BAD", 30), ("3", None, 40))
    ]
    table = load(traces).audit("reliability").tables["contradicted"]
    assert table.rows() == [("Agent", 1, 1, 0, 1, [session.id])]


@pytest.mark.parametrize(
    ("table", "column", "without"),
    [
        ("interactions", "ssot__TopicApiName__c", []),
        ("sessions", "ssot__RelatedMessagingSessionId__c", []),
        ("work", "BotId", []),
        ("steps", "ssot__EndTimestamp__c", ["messages"]),
    ],
)
def test_a_column_that_would_show_failures_is_needed_for_a_pass(
    traces, load, table, column, without
):
    traces.many(40).session().escalate().end().work("Closed")
    for row in traces.tables[table]:
        del row[column]
    result = load(traces, without=without).audit("reliability")
    assert result.verdict == "inconclusive"
    assert column.removeprefix("ssot__").removesuffix("__c") in " ".join(result.notes)


@pytest.mark.parametrize(
    ("table", "type", "without"),
    [("messages", "Input", []), ("interactions", "Returns", ["messages"])],
)
def test_parts_of_turns_that_are_missing_count_against_a_pass(traces, load, table, type, without):
    traces.many(40)
    kept = len(traces.tables[table])
    for _ in range(5):
        traces.session(HOUR).turn(step(error="Boom"), topic="Returns")
    traces.tables[table][kept:] = [
        row for row in traces.tables[table][kept:] if type not in row.values()
    ]
    result = load(traces, without=without).audit("reliability", until="2026-11-03")
    assert result.verdict == "inconclusive"


def test_an_incident_of_no_known_agent_is_no_pass_on_mtbf(traces, load):
    traces.many(100).many(100, at=3 * HOUR).many(10, at=2 * HOUR, fails=True)
    del traces.tables["participants"][-10:]
    result = load(traces, "[reliability]\nmtbf_target_hours = 1").audit("reliability")
    assert result.indicator("mtbf_hours", "Agent").verdict == "inconclusive"


def test_a_topic_or_action_in_the_settings_that_no_turn_has_is_named(traces, load):
    traces.session().turn(action("Create_Case"), topic="Form_1099MiscRequest")
    config = """
        [reliability]
        escalation_actions = ["Create_Case", "Create_Cse"]
        [agents.Agent.topics]
        Form_1099MiscRequest = {}
        Retrns = {}
    """
    notes = [note for note in load(traces, config).audit("reliability").notes if "settings" in note]
    assert [note.split()[5] for note in notes] == ["Create_Cse,", "Retrns,"]
