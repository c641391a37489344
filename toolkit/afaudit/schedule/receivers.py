"""Sends one alert to one receiver. An address is a secret, so no error repeats it."""

import logging
import os
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import urlsplit

import requests
lazy import apprise

from afaudit.errors import BadSetting, WebhookFailed
from afaudit.schedule.alerts import Alert
from afaudit.settings.on_call import Route

PAGERDUTY_URL, PAGERDUTY_VARIABLE = (
    "https://events.pagerduty.com/v2/enqueue",
    "AFAUDIT_ALERT_PAGERDUTY_URL",
)
HEARTBEAT_VARIABLE = "AFAUDIT_HEARTBEAT_URL"
LONGEST_LINE, LONGEST_SUMMARY, TIMEOUT_SECONDS = 600, 1024, 20


def address(variable: str) -> str | None:
    url = os.environ.get(variable, "").strip()
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if url and parts.scheme != "https" and not is_local:
        raise BadSetting(f"{variable} must begin with https://. Copy the whole address again.")
    return url or None


def check(route: Route) -> None:
    """Refuse a route that could never deliver, before there is anything to lose."""
    if not os.environ.get(route.variable, "").strip():
        raise BadSetting(f"An alert route needs {route.variable}. Set it, or take the route out.")
    if route.to == "apprise":
        _apprise(route.variable)
    else:
        address(PAGERDUTY_VARIABLE if route.to == "pagerduty" else route.variable)


def steps(route: Route, alert: Alert) -> list[str]:
    """The requests that an alert takes: a pager's events, or else one message."""
    if route.to != "pagerduty":
        return [] if alert.action == "mute" else ["message"]
    events = {"blip": ["trigger", "resolve"], "mute": ["resolve"], "update": []}
    return events.get(alert.action, [alert.action])


def send(route: Route, alert: Alert, step: str) -> None:
    lines = [
        line[:LONGEST_LINE]
        for line in (f"{alert.heading} [{alert.severity}]", alert.org, *alert.lines, alert.link)
        if line
    ]
    if route.to == "pagerduty":
        url = address(PAGERDUTY_VARIABLE) or PAGERDUTY_URL
        _request(
            "POST", url, route.variable, _event(os.environ[route.variable].strip(), alert, step)
        )
    elif route.to == "apprise":
        is_taken = _apprise(route.variable).notify(
            title=lines[0],
            body="\n".join(lines[1:]),
            notify_type="failure" if alert.action in ("trigger", "update") else "success",
            body_format=apprise.NotifyFormat.TEXT,
        )
        if not is_taken:
            raise WebhookFailed(f"The receiver in {route.variable} did not take a message.")
    else:
        message = _teams(lines) if route.to == "teams" else _slack(lines)
        _request("POST", address(route.variable) or "", route.variable, message)


def beat() -> None:
    """Tell a watchdog that the schedule is alive. It raises the alarm when these stop."""
    if url := address(HEARTBEAT_VARIABLE):
        _request("GET", url, HEARTBEAT_VARIABLE)


def _request(method: str, url: str, variable: str, body: dict[str, Any] | None = None) -> None:
    try:
        status = requests.request(
            method, url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False
        ).status_code
        problem = None if status // 100 == 2 else f"answered {status}"
    except requests.RequestException as error:
        problem = f"could not be reached ({type(error).__name__})"
    if problem:
        raise WebhookFailed(f"The receiver in {variable} {problem}.")


def _apprise(variable: str) -> apprise.Apprise:
    # Its log would repeat the address.
    logging.getLogger("apprise").disabled = True
    receiver = apprise.Apprise()
    if not receiver.add(os.environ[variable].strip()):
        raise BadSetting(f"{variable} is no address that Apprise knows, such as mailtos://….")
    return receiver


def _event(routing_key: str, alert: Alert, action: str) -> dict[str, Any]:
    """In the form of PagerDuty's Events API v2."""
    event: dict[str, Any] = {
        "routing_key": routing_key,
        "event_action": action,
        "dedup_key": alert.dedup_key,
    }
    if action == "trigger":
        event["payload"] = {
            "summary": alert.heading[:LONGEST_SUMMARY],
            "source": alert.org,
            "severity": "critical" if alert.severity == "high" else "warning",
            "component": alert.problem_id,
            "custom_details": {"owner": ", ".join(alert.owners), "details": alert.lines},
        }
        event["links"] = [{"href": alert.link, "text": "The report"}] if alert.link else []
    return event


def _slack(lines: Sequence[str]) -> dict[str, Any]:
    """Escaped and unformatted, so that no name can become a link or call a channel."""
    return {
        "text": escape("\n".join(lines), quote=False),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
    }


def _teams(lines: Sequence[str]) -> dict[str, Any]:
    """A text run, unlike a text block, is not read as Markdown."""
    body = [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]} for line in lines
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": body}
    return {
        "type": "message",
        "attachments": [
            {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
        ],
    }
