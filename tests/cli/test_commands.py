import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.traces import Traces, step


def test_check_json_has_the_documented_shape(run, reference):
    ran = run(
        "check",
        "--json",
        "--store",
        reference.path,
        "--since",
        "2026-11-02",
        "--until",
        "2026-11-09",
    )
    whole = ran.json()
    assert (ran.code, ran.err, whole["verdict"]) == (1, "", "breach")
    assert (whole["since"], whole["until"]) == ("2026-11-02T00:00:00Z", "2026-11-09T00:00:00Z")
    audit = whole["audits"]["reliability"]
    indicators = {(one["name"], one["agent"]): one for one in audit["indicators"]}
    service = indicators["conversation_success", "Service_Agent"]
    assert (service["numerator"], service["target"], service["verdict"]) == (957, 0.95, "breach")
    assert indicators["mtbf_hours", None]["verdict"] is None
    assert audit["tables"]["incidents"][0]["detected_at"].endswith("Z")
    for finding in audit["findings"]:
        assert finding["remedy"]
        assert finding["session_ids"][0] in finding["evidence"]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 1),
        (["reliability", "--agent", "HR_Helper"], 0),
        (["reliability", "--agent", "HR_Helper", "--until", "2026-11-02T09:00"], 0),
        (["reliability", "--agent", "HR_Helper", "--until", "2026-11-02T09:00", "--strict"], 3),
        (["reliability", "capacity", "--since", "2026-12-01"], 3),
        (["reliability", "--until", "2026-01-01"], 3),
    ],
)
def test_exit_codes(run, reference, arguments, code):
    assert run("check", "--store", reference.path, *arguments).code == code


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--agent", "Service_agent"], "Did you mean 'Service_Agent'?"),
        (["report", "--agent", "Nobody"], "no agent named 'Nobody'"),
        (["check", "reliabilty"], "Did you mean 'reliability'?"),
        (["check", "--since", "02/11/2026"], "since = '02/11/2026'"),
        (["check", "--since", "2026-11-09", "--until", "2026-11-02"], "must be before"),
        (["check", "--since", "9999-12-31"], "year must be"),
        (["check", "--config", "absent.toml"], "absent.toml"),
        (["check", "--sinse", "2026-11-02"], "--since"),
        (["show", "nothing"], "no session or correlation id 'nothing'"),
        (["sql", "from conversation"], "conversations"),
        (["sql", "select 1 as a, 2 as a", "--json"], "Rename"),
        (["import", "absent"], "no file or folder absent"),
        (["import", "."], "Nothing was loaded"),
        (["import", ".", "--timezone", "Europe/Pariss"], "Europe/Paris"),
        (["demo"], "holds real data"),
    ],
)
def test_mistakes_are_named(run, reference, arguments, message):
    ran = run(*arguments, "--store", reference.path)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            "[reliability]\nsucess_target = 0.9",
            "'reliability.sucess_target'. Did you mean 'success_t",
        ),
        ("[reliabilty]", "Did you mean 'reliability'?"),
        ("[agents.A.topics.B]\nreply_timeout = 3", "Did you mean 'reply_timeout_seconds'?"),
        ("[reliability]\nsuccess_target = 95", "reliability.success_target = 95"),
        ('timezone = "Mars/Olympus"', "timezone = 'Mars/Olympus'"),
        ("[reliability", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(run, reference, config, message):
    Path("afaudit.toml").write_text(config)
    ran = run("check", "--store", reference.path)
    assert (ran.code, message in ran.err) == (2, True), ran.err


def test_a_missing_store_is_an_error_and_is_not_created(run):
    ran = run("check")
    assert (ran.code, "afaudit import" in ran.err, list(Path().iterdir())) == (2, True, [])


def test_an_empty_store_has_no_data(run):
    duckdb.connect("afaudit.duckdb").close()
    ran = run("check", "--json")
    assert (ran.code, ran.json()["verdict"]) == (3, "no_data")
    assert "not monitored" in run("check").out
    assert run("report").code == 3


@pytest.mark.parametrize("table", ["sessions", "interactions", "steps"])
def test_a_missing_table_gives_no_data(run, load, table):
    ran = run("check", "--json", "--store", load(Traces().many(40), without=[table]).path)
    audit = ran.json()["audits"]["reliability"]
    assert (ran.code, audit["verdict"]) == (3, "no_data")
    assert audit["notes"][0].startswith("No AiAgent")
    assert {one["low"] for one in audit["indicators"] if one["name"] == "mtbf_hours"} == {None}


def test_a_configured_agent_with_no_traffic_has_no_data(run, load):
    store = load(Traces().many(40), "[agents.Quiet]")
    ran = run("check", "--store", store.path, "--config", store.config)
    assert (ran.code, "Quiet has no conversations" in ran.out) == (3, True)


def test_raw_text_needs_include_text(run, traces, load):
    traces.session().turn(step(error="No card for Zoë"), text="I am Zoë")
    arguments = ("check", "--json", "--store", load(traces).path)
    assert "Zo" not in run(*arguments).out
    modes = run(*arguments, "--include-text").json()["audits"]["reliability"]["tables"][
        "failure_modes"
    ]
    assert modes[0]["example_error"] == "No card for Zoë"


def test_show_gives_the_steps_and_the_reason_and_defuses_control_codes(run, traces, load):
    session = traces.session().turn(step(error="HTTP 503"), text="Help \x1b[2J").escalate().end()
    out = run("show", session.id, "--store", load(traces).path).out
    assert "forced handoff, because it was transferred after a failed turn" in out
    assert out.index("Help \\x1b[2J") < out.index("[failed, HTTP 503]") < out.index("CLOSED_TRANS")


def test_sql_prints_rows(run, reference):
    statement = "select count(*) as n, min(started_at) as first, 1.5 as x from conversations"
    assert run("sql", statement, "--json", "--store", reference.path).json() == [
        {"n": 2000, "first": "2026-11-02T00:26:52.050000Z", "x": 1.5}
    ]
    assert run("sql", statement, "--store", reference.path).out.splitlines()[2].startswith("2000 ")


def test_init_writes_working_settings_and_keeps_edits(run, reference):
    assert run("init").code == 0
    config = Path("afaudit.toml")
    examples = [
        line.removeprefix("# ") for line in config.read_text().splitlines() if set(line) & set("=[")
    ]
    config.write_text("\n".join(examples))
    Path("notebooks/reliability.ipynb").write_text("mine")
    assert "kept" in run("init").out
    assert Path("notebooks/reliability.ipynb").read_text() == "mine"
    assert "Topic success (Returns)" in run("check", "--store", reference.path).out


def test_a_terminal_is_told_each_step_and_then_left_clean(traces):
    traces.many(3).export(Path("export"))
    reader, terminal = os.openpty()
    command = [Path(sys.executable).with_name("afaudit"), "import", "export"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(reader, 10_000).decode()
    assert "Reading the files…\r\x1b[K\r\x1b[KLoading the rows…\r\x1b[K" in shown
