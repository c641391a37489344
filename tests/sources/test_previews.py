"""What the Salesforce CLI really saves of a preview."""

import json
import shutil
from pathlib import Path

import pytest

import afaudit
from tests.conftest import CASES


def imported(path):
    store = afaudit.open()
    assert store.import_files(path).skipped == []
    return store


def edited(case, *replacements):
    for path in shutil.copytree(CASES / case, Path(case)).rglob("*.json*"):
        text = path.read_text()
        for old, new in replacements:
            text = text.replace(old, new)
        path.write_text(text)
    return Path(case)


def outcomes(store):
    return store.conversations(include_test=True)["outcome"].to_list()


def test_a_confirmation_and_its_yes_are_two_turns_though_they_share_a_plan_id():
    store = imported(CASES / "confirmation-reuses-plan-id")
    said = store.sql(
        "select list(content order by sent_at) from messages group by turn_id order by min(sent_at)"
    )
    assert said.to_series().to_list() == [
        ["Welcome to the kayak desk."],
        ["Book me a kayak for noon.", "Shall I book it? Say yes or no."],
        ["Yes please.", "Booking K-7731 is made."],
    ]
    assert store.sql("select wait_seconds from turns order by started_at").rows() == [(3,), (4,)]
    assert outcomes(store) == ["completed"]


@pytest.mark.parametrize(
    ("case", "replacements", "expected"),
    [
        ("escalation-in-transcript-missed", [], ["handoff"]),
        ("escalation-in-transcript-missed", [('"text": "Passing you over.", ', "")], ["handoff"]),
        ("escalation-in-transcript-missed", [('"Escalate"', '"Inform"')], ["error"]),
        ("escalation-tool-renamed", [], ["handoff"]),
        ("escalation-tool-renamed", [("hand_over", "pasar"), ("escalation", "Ayuda")], ["handoff"]),
        (
            "escalation-tool-renamed",
            [("hand_over", "book"), ("escalation", "Rentals"), ("Inform", "Confirm")],
            ["completed"],
        ),
        ("preview-escalation-is-a-failure", [], ["handoff", "completed"]),
        ("platform-failure-counts-as-success", [], ["error"]),
        ("platform-failure-counts-as-success", [("Error behavior", "Algo")], ["error"]),
        ("platform-failure-counts-as-success", [('"Failure"', '"Inform"')], ["error"]),
    ],
)
def test_an_escalation_is_no_failure_and_a_failure_is_no_success(case, replacements, expected):
    assert outcomes(imported(edited(case, *replacements))) == expected


def test_the_line_that_closes_a_transcript_is_no_reply():
    store = imported(CASES / "session-end-line-is-a-reply")
    assert store.sql("select wait_seconds from turns order by started_at").rows() == [(3,), (None,)]
    assert len(store.sql("from messages")) == 4


@pytest.mark.parametrize("is_in_index", [False, True])
def test_a_published_agent_is_named_by_its_sessions_metadata(is_in_index):
    bot, sessions = "0Xx000000000001AAA", Path(".sfdx/agents/0Xx000000000001AAA/sessions")
    for id in ("s-1", "s-2"):
        source = edited("escalation-tool-renamed", ("Kayak_Desk", bot), ("s-1", id))
        sessions.mkdir(parents=True, exist_ok=True)
        (source / "preview").rename(sessions / id)
        source.rmdir()
    about = {"displayName": "Kayak_Desk", "timestamp": "2026-11-03", "sessionType": "published"}
    if is_in_index:
        (sessions / "index.json").write_text(json.dumps([about | {"sessionId": "s-1"}]))
    else:
        (sessions / "s-1" / "session-meta.json").write_text(json.dumps(about))
    assert imported(".").sql("select agent from conversations").rows() == [("Kayak_Desk",)] * 2
