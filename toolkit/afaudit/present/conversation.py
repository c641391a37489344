"""One conversation or workflow, step by step. It shows what was said, by design."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

lazy import polars as pl

from afaudit.present.html import Fragment, render
from afaudit.present.plain import printable

# Prompts and payloads run to many pages; `afaudit sql` has them whole.
MAX_PAYLOAD_CHARACTERS = 300

# A time, a kind, a headline and its details.
type Line = tuple[str, str, str, list[str]]


@dataclass(frozen=True, repr=False)
class Story(ABC):
    facts: dict[str, Any]
    events: list[dict[str, Any]]
    zone: ZoneInfo

    @property
    def timeline(self) -> pl.DataFrame:

        return pl.DataFrame(self.events, infer_schema_length=None)

    def __repr__(self) -> str:
        lines = self._heading()
        for time, kind, headline, details in self._lines():
            lines += [""] if kind == "turn" else []
            lines.append(f"{time}  {kind:<16} {headline}".replace("\n", "\n" + " " * 31))
            lines += [f"{'':31}  {detail}" for detail in details]
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        html = render("conversation.html", heading=self._heading(), lines=self._lines())
        return Fragment(html, self._heading()[0])._repr_html_()

    def _time(self, at: datetime | None) -> str:
        return f"{at.astimezone(self.zone):%T.%f}"[:-3] if at else " " * 12

    @abstractmethod
    def _heading(self) -> list[str]: ...

    @abstractmethod
    def _lines(self) -> list[Line]: ...


class Workflow(Story):
    def _heading(self) -> list[str]:
        times = [
            event["happened_at"].astimezone(self.zone)
            for event in self.events
            if event["happened_at"]
        ]
        last = self.events[-1]
        return [
            f"Workflow {self.facts['correlation_id']}",
            f"{times[0]:%F %T} to {times[-1]:%F %T %Z}" if times else "",
            f"Last: {last['kind']} {last['name']} {last['status'] or ''}".strip(),
        ]

    def _lines(self) -> list[Line]:
        return [
            (
                self._time(event["happened_at"]),
                event["kind"] or "",
                f"{event['name']}  [{event['status'] or event['id']}]",
                [],
            )
            for event in self.events
        ]


class Conversation(Story):
    @property
    def outcome(self) -> str:
        return str(self.facts["outcome"])

    def _heading(self) -> list[str]:
        facts = self.facts
        started = facts["started_at"] and f"{facts['started_at'].astimezone(self.zone):%F %T %Z}"
        about = (facts["agent"], facts["version"], facts["channel"], started)
        heading = [
            f"Session {facts['session_id']}",
            ", ".join(filter(None, about)),
            f"Outcome: {facts['outcome']}, because {facts['reason']}.",
        ]
        if facts["test"]:
            checks = f" ({facts['failed_checks']})" if facts["failed_checks"] else ""
            heading.append(f"Test {facts['test']}: {facts['test_result']}{checks}.")
        return heading

    def _lines(self) -> list[Line]:
        lines: list[Line] = []
        for event in self.events:
            time, kind = self._time(event["happened_at"]), event["kind"] or "step"
            if kind in ("user", "agent"):
                lines.append((time, kind, event["text"] or "(no text)", []))
                continue
            seconds = None if event["seconds"] is None else f"{event['seconds']:.1f} s"
            status = event["status"] and f"[{event['status']}]"
            headline = "  ".join(filter(None, (event["name"], seconds, status)))
            payloads = {"in": event["input"] if kind == "action" else None, "out": event["text"]}
            is_telling = kind == "action" or event["status"]
            details = [
                f"{way}: {_cut(text)}" for way, text in payloads.items() if text and is_telling
            ]
            lines.append((time, kind, headline, details))
        return lines


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_PAYLOAD_CHARACTERS else f"{text[:MAX_PAYLOAD_CHARACTERS]}…"
