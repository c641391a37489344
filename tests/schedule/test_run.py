"""Scheduled runs: their alerts, reports and metrics."""

import shutil
import subprocess
import sys
from collections import defaultdict
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest
from jsonschema import validate

import afaudit
from afaudit.errors import BadSetting
from afaudit.simulator import Agent, Fault, Scenario
from benchmarks.hourly_replay import replay
from tests.agents import chat, refuse
from tests.audits.test_events import NAMED, NOW, deliver, log
from tests.audits.test_problems import CPU
from tests.receiver import receiver
from tests.traces import DAY, HOUR, LLM_503, Traces, action, step

AGENT = "<!channel>"
LENIENT = "[sync]\nstale_after_hours = 1e6\n"
# What PagerDuty's Events API v2 requires of an event.
EVENT = {
    "required": ["routing_key", "event_action", "dedup_key"],
    "properties": {
        "event_action": {"enum": ["trigger", "acknowledge", "resolve"]},
        "dedup_key": {"type": "string", "maxLength": 255},
        "payload": {
            "required": ["summary", "source", "severity"],
            "properties": {
                "summary": {"type": "string", "maxLength": 1024},
                "severity": {"enum": ["critical", "error", "warning", "info"]},
            },
        },
    },
    "if": {"properties": {"event_action": {"const": "trigger"}}},
    "then": {"required": ["payload"]},
}


@pytest.fixture
def hook(monkeypatch):
    with receiver() as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("AFAUDIT_WEBHOOK_URL", f"{server.url}/hush")
        monkeypatch.setenv("AFAUDIT_ALERT_PAGERDUTY", "key")
        monkeypatch.setenv("AFAUDIT_ALERT_PAGERDUTY_URL", f"{server.url}/pager")
        yield server


@pytest.fixture
def news(hook):
    """Imports the traces as they now stand, runs, and returns the new messages' first lines."""
    numbers = count()

    def news(traces, config=""):
        Path("afaudit.toml").write_text(f"{config}\n{LENIENT}")
        store, before = afaudit.open(), len(hook.at("/hush"))
        store.import_files(traces.export(Path(f"export-{next(numbers)}")))
        store.run(sync=False, report=False)
        return [message["text"].partition(" [")[0] for message in hook.at("/hush")[before:]]

    return news


def paged(hook):
    events = defaultdict(list)
    for event in hook.at("/pager"):
        validate(event, EVENT)
        events[event["dedup_key"]].append(event["event_action"])
    return list(events.values())


def test_a_run_writes_a_dated_folder_and_announces_until_it_is_heard(
    traces, load, run, hook, monkeypatch
):
    traces.many(100, agent=AGENT).many(20, at=2 * HOUR, agent=AGENT, fails=True, text="zanzibar")
    store = load(traces, f"org_name = 'Acme'\n{LENIENT}[alerts]\nkeep_reports_days = 7")
    monkeypatch.setenv("AFAUDIT_HEARTBEAT_URL", f"{hook.url}/alive")
    for name in ("2020-01-01-000000", "2020-01-02-000000", "mine"):
        Path("reports", name).mkdir(parents=True)
        Path("reports", name, "results.json").touch()
    Path("reports/2020-01-02-000000/my-notes.ipynb").touch()
    hook.status = lambda path: 500 if path == "/hush" else 202
    refused = run("run", "--store", store.path)
    assert refused.code == 1
    assert all(words in refused.err for words in ("sync of the whole org failed", "answered 500"))
    assert ("hush" in refused.err, hook.at("/alive")) == (False, [])
    assert "The sync failed" in Path("reports/latest/index.html").read_text()
    assert Path("reports/latest/index.html").samefile(refused.out.strip())
    assert {"results.json", "summary.md"} <= {
        file.name for file in Path("reports/latest").iterdir()
    }

    hook.status = lambda path: 200
    assert run("run", "--no-sync", "--no-report", "--store", store.path).out == ""
    assert not store.run(sync=False, report=False).overview.news
    outage, sync = (message["text"] for message in hook.at("/hush"))
    assert outage.startswith("New: The language model is unavailable: HTTP 503 [high]\nOrg Acme")
    assert all(
        words in outage
        for words in ("20 conversations; &lt;!channel&gt;", "Remedy: ", "afaudit show P-")
    )
    assert sync.startswith("New: The sync fails")
    assert (paged(hook), len(hook.at("/alive"))) == ([["trigger"]] * 2, 2)
    assert "zanzibar" not in str(hook.taken)
    assert [folder.name for folder in sorted(Path("reports").iterdir())][::3] == [
        "2020-01-02-000000",
        "mine",
    ]


def test_a_run_on_old_imports_has_no_verdict_and_says_so_once(traces, load, run):
    store = load(traces.many(100))
    assert run("check", "reliability", "--store", store.path).code == 0
    first, second = (
        run("run", "--no-sync", "--no-report", "--store", store.path) for _ in range(2)
    )
    assert (first.code, "New: The data is out of date" in first.err) == (3, True)
    assert (second.code, "New:" in second.err) == (3, False)


def test_each_occurrence_is_one_trigger_and_one_resolve(traces, news, hook):
    outage = "The language model is unavailable: HTTP 503"
    traces.many(100, at=-8 * HOUR).many(20, at=-6 * HOUR, fails=True).many(100, at=-5 * HOUR)
    assert news(traces.many(100)) == []
    assert news(traces.many(30, at=2 * HOUR, fails=True)) == [f"Back: {outage}"]
    assert news(traces.many(3, at=2 * HOUR - 200, fails=True).many(3, at=2.5 * HOUR)) == []
    assert news(traces.many(5, at=2.6 * HOUR, fails=True)) == []
    assert news(traces.many(30, at=3 * HOUR)) == []
    assert news(traces.many(70, at=3.5 * HOUR)) == [f"Recovered: {outage}"]
    assert "Conversation success for Agent is now 87.4%" in hook.at("/hush")[-1]["text"]
    traces.many(20, at=7 * HOUR, fails=True).many(100, at=8 * HOUR)
    assert news(traces) == [f"New, and already over: {outage}"]
    assert paged(hook) == [["trigger", "resolve"]] * 2


def test_a_long_breach_hides_no_outage_and_a_moved_target_is_no_recovery(traces, news, hook):
    traces.many(400).many(50, every=480, fails=True)
    assert news(traces) == ["New: Agent missed its 95% success target"]
    assert news(traces.many(20, at=8 * HOUR, wait=90))[0].startswith(
        "New: Agent's replies time out"
    )
    assert news(traces, "[reliability]\nsuccess_target = 0.5") == [
        "Recovered: Agent missed its 95% success target"
    ]
    assert "Only the target moved: it was 95.0%" in hook.at("/hush")[-1]["text"]


def test_an_accepted_problem_is_not_announced_until_it_doubles(traces, news, hook):
    assert len(news(traces.many(100).many(20, at=2 * HOUR, fails=True))) == 1
    store = afaudit.open()
    store.note(store.problems()[0].id, "Salesforce knows", accept_until="2999-01-01")
    assert news(traces.many(10, at=2.4 * HOUR, fails=True)) == []
    assert news(traces.many(10, at=2.6 * HOUR, fails=True))[0].startswith("Back: ")
    assert paged(hook) == [["trigger", "resolve"], ["trigger"]]


def test_gaps_are_announced_with_their_deadline_and_when_they_are_replayed(traces, news, hook):
    log(traces, NOW - 9 * HOUR, "Published", "first")
    deliver(traces, NOW - HOUR, "other")
    assert news(traces, NAMED) == ["New: Ship missed 1 event of Order__e"]
    assert "deadline" in hook.at("/hush")[0]["text"]
    log(traces, NOW - HOUR, "Received", "first", "Ship")
    assert news(traces, NAMED) == ["Recovered: Ship missed 1 event of Order__e"]


def test_a_shift_a_silence_and_a_roll_back_are_each_announced_once(news, hook):
    def org(days):
        traces = chat(12, fault=refuse(), when=(7, 9), rate=0.3, version=version)
        chat(12, traces=traces, when=(8, 9.5), agent="Quiet")
        return traces.until(days * DAY)

    def version(day):
        return "v2" if 7 <= day < 9 else "v1"

    roll_back = "Roll back Agent v2: it refuses more than v1"
    assert sorted(news(org(9))) == ["New: Quiet gets no sessions", f"New: {roll_back}"]
    assert sorted(news(org(12))) == ["Recovered: Quiet gets no sessions", f"Recovered: {roll_back}"]
    assert paged(hook) == [["trigger", "resolve"]] * 2


def test_alerts_are_routed_by_owner_and_severity_through_apprise_and_teams(
    traces, news, hook, monkeypatch
):
    config = """
        webhook = "teams"
        owners = { Sales = { agents = ["Sales"] }, Desk = { is_default = true } }
        [alerts]
        reports_url = "https://reports.example/"
        [[alerts.routes]]
        to = "apprise"
        variable = "AFAUDIT_ALERT_SALES"
        owners = ["Sales"]
        [[alerts.routes]]
        to = "pagerduty"
        variable = "AFAUDIT_ALERT_PAGERDUTY"
        severity = "high"
        owners = ["Desk"]
    """
    for agent in ("Sales", "[a](b)"):
        traces.many(100, agent=agent).many(20, at=2 * HOUR, agent=agent, wait=90)
    Path("afaudit.toml").write_text(config + LENIENT)
    store = afaudit.open()
    store.import_files(traces.export(Path("export")))
    with pytest.raises(BadSetting, match="needs AFAUDIT_ALERT_SALES"):
        store.run(sync=False, report=False)
    monkeypatch.setenv("AFAUDIT_ALERT_SALES", f"{hook.url.replace('http', 'json')}/sales")
    assert not store.run(sync=False, report=False).errors
    (sales,), (page,) = hook.at("/sales"), hook.at("/pager")
    assert (sales["title"][:12], "Owner: Sales" in sales["message"]) == ("New: Sales's", True)
    assert page["payload"]["custom_details"]["owner"] == "Desk"
    assert page["links"][0]["href"].startswith("https://reports.example/latest/index.html#P-")
    cards = [
        message["attachments"][0]["content"]["body"][0]["inlines"] for message in hook.at("/hush")
    ]
    assert sorted((run["type"], run["text"][:11]) for (run,) in cards) == [
        ("TextRun", "New: Sales'"),
        ("TextRun", "New: [a](b)"),
    ]


def test_hour_by_hour_with_late_rows_and_a_failing_pager_a_brownout_does_not_flap(monkeypatch):
    for name in ("AFAUDIT_ALERT_PAGERDUTY", "AFAUDIT_ALERT_PAGERDUTY_URL", "no_proxy"):
        monkeypatch.setenv(name, "")
    fault = Fault(
        "llm_outage", "Agent", Scenario.started_at + timedelta(hours=9), timedelta(hours=6), 0.4
    )
    scenario = Scenario(
        days=1, agents=(Agent("Agent", 250),), faults=(fault,), has_every_source=False
    )
    events = [event for _, own in replay(scenario, Path(), None, 1, first_hour=9) for event in own]
    assert [event["event_action"] for event in events] == ["trigger", "resolve"]
    assert events[0]["dedup_key"] == events[1]["dedup_key"]


def test_metrics_pass_promtool_and_old_data_has_no_verdict(traces, load, run):
    name = 'A"b\\c'
    store = load(
        traces.many(97, agent=name, text="zanzibar").many(3, every=HOUR, agent=name, fails=True)
    )
    assert run("metrics", "--out", "afaudit.prom", "--store", store.path).code == 0
    text = Path("afaudit.prom").read_text()
    promtool = shutil.which("promtool") or Path(sys.executable).with_name("promtool")
    subprocess.run([promtool, "check", "metrics"], input=text, text=True, check=True)
    labels = r'agent="A\"b\\c",audit="reliability",indicator="conversation_success",org="",topic=""'
    assert f"afaudit_indicator_value{{{labels}}} 0.97\n" in text
    assert f'afaudit_indicator_verdict{{{labels},verdict="no_data"}} 1.0\n' in text
    assert "zanzibar" not in text


def shop(hours, fault, share=lambda hour: 3):
    """A turn every three minutes, of which one in `share` asks for a refund."""
    traces = Traces()
    for number in range(int(hours * 20)):
        hour = number / 20
        name = "refund" if number % share(hour) == 1 else "find_order"
        error = fault(hour, name)
        steps = [step(error=error)] if error == LLM_503 else [action(name, fails=error)]
        traces.session(hour * HOUR).turn(*steps, after=0, text=f"Q{number}", reply=f"A{number}")
    return traces


def test_an_accepted_broken_action_hides_no_outage_of_the_model(news):
    def fault(hour, name):
        return LLM_503 if 16 <= hour < 18 else CPU if name == "refund" and hour >= 10 else None

    assert news(shop(15, fault)) == ["New: Apex CPU time limit in refund"]
    store = afaudit.open()
    store.note(store.problems()[0].id, "Known", accept_until="2999-01-01")
    assert news(shop(16.5, fault)) == ["New: The language model is unavailable: HTTP 503"]
    model, refund = store.problems()
    assert (model.conversations, refund.conversations, refund.state) == (10, 40, "accepted")
    assert "10 conversations of Agent failed" in store.show(model.id).impact[-1]


@pytest.mark.parametrize("share", [lambda hour: 14, lambda hour: 3 if hour < 14 else 1])
def test_a_broken_action_has_not_recovered_until_its_own_calls_succeed(news, share):
    def fault(hour, name):
        return CPU if name == "refund" and hour >= 10 else None

    assert news(shop(14, fault, share)) == ["New: Apex CPU time limit in refund"]
    assert news(shop(26, fault, share)) == []


def test_an_outage_that_spreads_reaches_the_second_owner(traces, news, hook):
    config = """
        owners = { Sales = { agents = ["Sales"] } }
        [alerts]
        routes = [{ to = "pagerduty", variable = "AFAUDIT_ALERT_PAGERDUTY", owners = ["Sales"] }]
    """
    traces.many(100).many(100, agent="Sales").many(30, at=2 * HOUR, fails=True)
    assert (len(news(traces, config)), paged(hook)) == (1, [])
    traces.many(20, at=2.4 * HOUR, agent="Sales", fails=True)
    afaudit.open().import_files(traces.export(Path("early")))
    assert len(afaudit.open().problems()) == 1
    assert (news(traces, config)[0][:7], paged(hook)) == ("Update:", [["trigger"]])
