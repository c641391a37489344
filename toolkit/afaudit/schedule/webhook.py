"""One message to Slack or Teams. The address is a secret, so no error repeats it."""

import os
from collections.abc import Sequence
from html import escape
from typing import Any
from urllib.parse import urlsplit

import requests

from afaudit.errors import BadSetting, WebhookFailed

VARIABLE = "AFAUDIT_WEBHOOK_URL"
MOST_LINES, LONGEST_LINE, TIMEOUT_SECONDS = 40, 400, 20


def address() -> str | None:
    url = os.environ.get(VARIABLE, "").strip()
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if url and parts.scheme != "https" and not is_local:
        raise BadSetting(f"{VARIABLE} must begin with https://. Copy the whole address again.")
    return url or None


def post(url: str, kind: str, heading: str, news: Sequence[str]) -> None:
    lines = [line[:LONGEST_LINE] for line in (heading, *news[:MOST_LINES])]
    if len(news) > MOST_LINES:
        lines.append(f"{len(news) - MOST_LINES:,} more are in the report.")
    message = _teams(lines) if kind == "teams" else _slack(lines)
    try:
        status = requests.post(
            url, json=message, timeout=TIMEOUT_SECONDS, allow_redirects=False
        ).status_code
        problem = None if status // 100 == 2 else f"answered {status}"
    except requests.RequestException as error:
        problem = f"could not be reached ({type(error).__name__})"
    if problem:
        raise WebhookFailed(
            f"The webhook {problem}. Check {VARIABLE}. The next run will try again."
        )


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
