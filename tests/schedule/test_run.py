import json
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest

from afaudit.schedule import alerts, webhook
from tests.agents import chat, refuse
from tests.audits.test_events import NAMED, NOW, deliver, log
from tests.traces import DAY, HOUR

AGENT = "<!channel>"


@pytest.fixture
def hook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status = [], 200
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv(webhook.VARIABLE, f"http://127.0.0.1:{server.server_port}/hush")
        Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_a_run_writes_a_dated_folder_and_announces_until_it_is_heard(traces, load, run, hook):
    store = load(
        traces.many(100, agent=AGENT).many(20, at=2 * HOUR, agent=AGENT, fails=True),
        "[sync]\nstale_after_hours = 1e6",
    )
    hook.status = 500
    refused = run("run", "--store", store.path)
    assert refused.code == 1
    assert all(
        words in refused.err for words in ("The sync of the whole org failed", "answered 500")
    )
    assert "hush" not in refused.err
    hook.status = 200
    assert store.run(sync=False).overview.news
    assert not store.run(sync=False).overview.news
    first, second = (message["text"] for message in hook.messages)
    assert "New: failed sync" in first
    assert "New: incident on &lt;!channel&gt;" in second
    folders = sorted(Path("reports").iterdir())
    assert Path(refused.out.strip()).parent == folders[0]
    assert [
        {"index.html", "results.json", "summary.md"} <= {file.name for file in folder.iterdir()}
        for folder in folders
    ] == [True] * 3
    assert "The sync failed" in (folders[0] / "index.html").read_text()


def test_a_run_on_old_imports_has_no_verdict_and_says_so_once(traces, load, run):
    store = load(traces.many(100))
    assert run("check", "reliability", "--store", store.path).code == 0
    first, second = (run("run", "--no-sync", "--store", store.path) for _ in range(2))
    assert (first.code, "New: the data is out of date" in first.err) == (3, True)
    assert (second.code, "New:" in second.err) == (3, False)


def test_teams_gets_text_that_is_not_markdown(hook):
    webhook.post(webhook.address(), "teams", "Heading", ["[a](b)"])
    assert hook.messages[0]["attachments"][0]["content"]["body"][1]["inlines"] == [
        {"type": "TextRun", "text": "[a](b)"}
    ]


@pytest.fixture
def news(traces, load):
    """What each further run would announce, without the times and figures."""
    known = []

    def news(config="", failed_syncs=None, **changes):
        overview = replace(load(traces, config).overview(), **changes)
        lines, known[:] = alerts.review(known, overview, failed_syncs)
        return [
            line.partition(" from ")[0].partition(" (9")[0].partition(", to ")[0]
            for line in lines
            if "burn" not in line and "breach" not in line
        ]

    news.known = known
    return news


def test_a_long_breach_does_not_hide_the_next_outage_and_each_recovers_once(traces, news):
    traces.many(100).many(30, at=2 * HOUR, fails=True)
    assert news() == ["New: incident on Agent"]
    assert {"breach", "burn ticket"} <= {alert.kind for alert in news.known}
    traces.many(3, at=2 * HOUR - 200, fails=True)
    assert news() == []
    traces.many(3, at=2.5 * HOUR)
    assert news() == ["Recovered: incident on Agent"]
    traces.many(20, at=2.6 * HOUR, fails=True)
    assert news() == ["New: incident on Agent"]
    traces.many(100, at=3 * HOUR)
    assert news() == ["Recovered: incident on Agent"]
    traces.many(20, at=DAY, fails=True)
    assert news() == ["New: incident on Agent"]
    assert news(results={}) == []
    assert [alert.is_open for alert in news.known if alert.kind == "breach"] == [True] * 2


def test_gaps_and_failed_syncs_are_announced_once_and_when_they_end(traces, news):
    log(traces, NOW - 9 * HOUR, "Published", "first")
    deliver(traces, NOW - HOUR, "other")
    assert news(NAMED, {"Steps": "failed sync"}) == [
        "New: failed sync",
        "New: Ship missed 1 event of Order__e",
    ]
    log(traces, NOW - 5 * HOUR, "Published", "second")
    assert news(NAMED, {"Steps": "failed sync"}) == ["New: Ship missed 2 events of Order__e"]
    log(traces, NOW - HOUR, "Received", "second", "Ship")
    assert news(NAMED) == []
    log(traces, NOW - HOUR, "Received", "first", "Ship")
    assert news(NAMED, {}) == [
        "Recovered: Ship missed 1 event of Order__e",
        "Recovered: failed sync",
    ]


def test_a_shift_a_silence_and_a_roll_back_are_each_announced_once(load):
    def overview(days):
        traces = chat(days, fault=refuse(), when=(7, 9), rate=0.3, version=version)
        chat(days, traces=traces, when=(8, 9.5), agent="Quiet")
        return load(traces).overview()

    def version(day):
        return "v2" if 7 <= day < 9 else "v1" if day < 7 else "v3"

    during = overview(9)
    lines, known = alerts.review([], during, None)
    assert sorted(line.partition(" from ")[0].partition(": v2")[0] for line in lines) == [
        "New: roll back Agent v2",
        "New: shift in refusals on Agent",
        "New: shift in traffic on Quiet",
    ]
    assert alerts.review(known, during, None)[0] == []
    lines, known = alerts.review(known, after := overview(12), None)
    assert sorted(line.split(":")[0] for line in lines) == ["No longer needed", *["Recovered"] * 2]
    assert alerts.review(known, after, None)[0] == []
