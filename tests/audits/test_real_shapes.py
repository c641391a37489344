"""Shapes that real orgs' traces have: empty sessions, delegation, scores and odd clocks."""

import json
from pathlib import Path
from random import Random

import pytest

import afaudit
from tests.conftest import figures
from tests.traces import HOUR, LLM_503, Traces, action, stamp, step


def outcomes(store):
    return dict(store.sql("select outcome, count(*) from conversations group by all").rows())


@pytest.mark.parametrize("agent", ["Agent", None])
@pytest.mark.parametrize("share", [1 / 300, 0.4])
def test_scattered_sessions_with_no_interactions_leave_a_pass_standing(traces, load, agent, share):
    random = Random(0)
    traces.many(300)
    for _ in range(empty := round(300 * share)):
        traces.session(random.uniform(0, 300 * 60), agent=agent, is_empty=True)
    store = load(traces)
    assert outcomes(store) == {"completed": 300, "unengaged": empty}
    assert store.check("reliability").exit_code(strict=True) == 0
    assert ("have no interactions" in " ".join(store.audit("reliability").notes)) == (share > 0.1)


@pytest.mark.parametrize("agent", ["Agent", None])
def test_a_run_of_them_is_a_hole(traces, load, agent):
    traces.many(50).many(50, at=3 * HOUR)
    for minute in range(40):
        traces.session(HOUR + 60 * minute, agent=agent, is_empty=True)
    store = load(traces)
    result = store.audit("reliability")
    assert outcomes(store) == {"completed": 100, "incomplete": 40}
    assert (result.verdict, len(result.tables["holes"])) == ("inconclusive", 1)


def test_an_agent_whose_interactions_were_left_out_has_no_data(traces, load):
    traces.many(40)
    for minute in range(40):
        traces.session(60 * minute + 30, agent="Other", is_empty=True)
    result = load(traces).audit("reliability")
    assert result.indicator("conversation_success", "Other").verdict == "no_data"


def test_a_failed_step_counts_against_a_pass_though_its_turn_and_messages_are_lost(traces, load):
    traces.many(30)
    kept = {name: len(traces.tables[name]) for name in ("interactions", "messages")}
    traces.many(2, at=30, every=600, fails=True)
    for name, rows in kept.items():
        del traces.tables[name][rows:]
    assert load(traces).audit("reliability").verdict == "inconclusive"


def delegating():
    traces = Traces()
    fine = traces.session(0).turn(step("RELATED_AGENT_STEP"))
    fine.delegate().end("CLOSED_TRANSFERRED")
    broken = traces.session(HOUR).turn(step("RELATED_AGENT_STEP"))
    middle = broken.delegate()
    middle.clock += 0.6
    deepest = middle.delegate(
        action(fails="Apex CPU time limit exceeded"), text="I am pat@example.com"
    )
    accepted = traces.session(2 * HOUR).turn()
    accepted.delegate()
    accepted.escalate().end().work("Declined")
    return traces.settle(), fine, broken, deepest, accepted


def test_a_delegated_session_is_part_of_its_parents_turn(load):
    traces, fine, broken, deepest, declined = delegating()
    store = load(traces)
    found = "select session_id, agent, outcome, user_turns from conversations where not is_test"
    assert store.sql(f"{found} order by started_at").rows() == [
        (fine.id, "Agent", "completed", 1),
        (broken.id, "Agent", "error", 1),
        (declined.id, "Agent", "failed_handoff", 2),
    ]
    assert store.sql("select count(*), max(failed_step) from turns").row(0) == (4, "find_order")
    assert store.show(deepest.id).facts["session_id"] == broken.id
    assert store.audit("capacity").tables["limit_breaches"]["breaches"].to_list() == [1]
    assert store.purge(sessions=[deepest.id]).sessions == 1
    assert b"pat@example.com" not in store.path.read_bytes()


@pytest.mark.parametrize("seed", range(3))
def test_delegation_does_not_depend_on_which_rows_arrive_first(load, seed):
    traces, store, random = delegating()[0], afaudit.open(), Random(seed)
    parts = [Traces() for _ in range(4)]
    for name, rows in traces.tables.items():
        for row in rows:
            random.choice(parts).tables[name].append(dict.fromkeys(set().union(*rows)) | row)
    for number, part in enumerate([*parts, parts[0]]):
        store.import_files(part.export(Path(str(number))))
        store.grounding.score()
    whole = load(traces)
    assert figures(store) == figures(whole)


def test_a_session_whose_parent_is_not_loaded_is_judged_alone(traces, load):
    traces.session(PreviousSessionId="elsewhere").turn(step(error=LLM_503))
    assert outcomes(load(traces)) == {"error": 1}


@pytest.mark.parametrize("escape", [str, lambda text: text.replace('"', "&quot;")])
def test_a_passage_finds_its_turn_by_the_trace_id_among_its_attributes(traces, load, escape):
    traces.session().turn(reply="Returns are free for 45 days.")
    traces.tables["interactions"][-1] |= {
        "ssot__TelemetryTraceId__c": "",
        "ssot__AttributeText__c": escape(json.dumps({"internalTraceId": "ab12"})),
    }
    request = {"id__c": "q", "retrieverApiName__c": "Help", "traceId__c": "ab12"}
    traces.tables["requests"].append(request | {"requestTimestamp__c": stamp(10)})
    passage = {"aIRetrieverRequestId__c": "q", "resultText__c": "Returns are free for 45 days."}
    traces.tables["responses"].append({"id__c": "a", "sourceRecordId__c": "policy"} | passage)
    store = load(traces)
    store.grounding.score()
    scored = store.sql("select grounded, article from grounding_scores where kind = 'factual'")
    assert scored.rows() == [(True, "policy")]


def test_salesforces_scores_stand_beside_our_outcomes(traces, load):
    names = {"d": "std_Deflection_Score_Agent_V1", "a": "std_Abandonment_Score_Agent_V1"}
    for id, name in (names | {"q": "Quality_Score", "c": "AIE_Request_Category_Agent"}).items():
        traces.add("definitions", Id=id, DeveloperName=name)
        for value in {"a": ["TRUE", "FALSE", "Unsure"], "c": ["SECRET", "5"]}.get(id, "012345"):
            traces.add("tags", Id=id + value, AiAgentTagDefinitionId=id, Value=value)

    def score(session, *tags, at=9 * HOUR):
        for tag in tags:
            target = {"AiAgentSessionId": session.id, "AiAgentMomentId": "NOT_SET"}
            if tag.startswith("q"):
                target["AiAgentMomentId"] = f"{session.id} {tag}"
            traces.add("associations", AiAgentTagId=tag, CreatedDate=stamp(at), **target)
        return session

    score(traces.session().turn(), "d5", "aTRUE", "q5", "q4", "cSECRET")
    score(score(traces.session().turn(), "d5", at=HOUR), "d2", "aTRUE", "c5")
    score(traces.session().turn(step(error=LLM_503)), "d3", "aUnsure", "q1")
    score(traces.session().escalate().end(), "d4", "aTRUE")
    score(traces.session(channel="Builder").turn(), "d5")
    traces.session().turn()
    store = load(traces)
    result = store.audit("reliability")
    assert result.tables["salesforce_scores"].drop("agent").rows() == [
        ("completed", 2, 1, 1, 1, 4.5),
        ("handoff", 1, 0, 0, 0, None),
        ("error", 1, 0, 0, 1, 1.0),
    ]
    names = ("deflection", "abandonment", "quality")
    assert [result.indicator(f"salesforce_{name}").value for name in names] == [0.25, 0.25, 2.75]
    assert result.scope.until < result.scope.newest_at.replace(hour=1)
    assert store.sql("from sf_tags where value = 'SECRET'").is_empty()


@pytest.mark.parametrize(("hours", "verdict"), [(0, "pass"), (3, "inconclusive")])
def test_local_time_labelled_as_utc_shows_against_omni_channel(traces, load, hours, verdict):
    for minute in range(40):
        session = traces.session(60 * minute).turn()
        session.clock += hours * HOUR
        session.work("Closed", bot=True)
    result = load(traces).audit("reliability")
    assert result.verdict == verdict
    assert ("Sessions start 3 hours before" in " ".join(result.notes)) == bool(hours)
