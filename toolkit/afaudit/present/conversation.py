"""One conversation or workflow, step by step."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate, groupby
from typing import Any, NamedTuple, Self
from zoneinfo import ZoneInfo

lazy import polars as pl

from afaudit.database import Database, query
from afaudit.present.html import Fragment, render
from afaudit.present.plain import printable
from afaudit.words import duration, plain_words

# Prompts and payloads run to many pages; `afaudit sql` has them whole.
MAX_PAYLOAD_CHARACTERS = 300

# A time, a kind, a headline and its details.
type Line = tuple[str, str, str, list[str]]
FAILED = ("failed", "error", "timeout")
SPEAKERS = {"user": "writes", "agent": "replies"}


class Bar(NamedTuple):
    """Where an event lies in its turn, as shares of the turn's length."""

    start: float
    length: float
    is_failed: bool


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
        return Fragment(self.html(), self._heading()[0])._repr_html_()

    def html(self, most: int | None = None) -> str:
        """As a waterfall, of at most this many rows."""
        rows = list(zip(self._lines(), self._bars(), strict=True))
        return render(
            "conversation.html", heading=self._heading(), rows=rows[:most], total=len(rows)
        )

    def _bars(self) -> Iterator[Bar | None]:
        """Each turn has its own scale, or the user's pauses would dwarf the steps."""
        turns = accumulate(event["kind"] == "turn" for event in self.events)
        for _, pairs in groupby(zip(turns, self.events, strict=True), lambda pair: pair[0]):
            events = [event for _, event in pairs]
            spans = [
                (at := own["happened_at"].timestamp(), at + max(own.get("seconds") or 0, 0))
                if own["happened_at"]
                else None
                for own in events
            ]
            ends = [end for span in spans if span for end in span]
            first, length = min(ends, default=0), (max(ends) - min(ends) if ends else 0) or 1
            for event, span in zip(events, spans, strict=True):
                is_failed = (event["status"] or "").lower().startswith(FAILED)
                yield span and Bar(
                    (span[0] - first) / length, (span[1] - span[0]) / length, is_failed
                )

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


@dataclass(frozen=True, repr=False)
class Conversation(Story):
    has_words: bool = True

    def without_words(self) -> Self:
        """With names, times and reasons only."""
        events = [event | {"text": None, "input": None} for event in self.events]
        return replace(self, facts=self.facts | {"test": None}, events=events, has_words=False)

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
            f"Outcome: {plain_words(facts['outcome'])}, because {facts['reason']}.",
        ]
        if facts["test"]:
            checks = f" ({facts['failed_checks']})" if facts["failed_checks"] else ""
            heading.append(f"Test {facts['test']}: {facts['test_result']}{checks}.")
        return heading

    def _lines(self) -> list[Line]:
        lines: list[Line] = []
        for event in self.events:
            time, kind = self._time(event["happened_at"]), event["kind"] or "step"
            if kind in SPEAKERS:
                said = (event["text"] or "(no text)") if self.has_words else SPEAKERS[kind]
                lines.append((time, kind, said, []))
                continue
            seconds = None if event["seconds"] is None else duration(event["seconds"])
            status = event["status"] and f"[{event['status']}]"
            headline = "  ".join(filter(None, (event["name"], seconds, status)))
            payloads = {"in": event["input"] if kind == "action" else None, "out": event["text"]}
            is_telling = kind == "action" or event["status"]
            details = [
                f"{way}: {_cut(text)}" for way, text in payloads.items() if text and is_telling
            ]
            lines.append((time, kind, headline, details))
        return lines


def read_conversations(
    database: Database, ids: Sequence[str], zone: ZoneInfo
) -> dict[str, Conversation]:
    """By id, for those that the store has."""
    found = database.rows(query("show/conversation"), session_ids=list(ids))
    events = defaultdict(list)
    for event in database.rows(query("show/timeline")) if found else ():
        events[event.pop("conversation")].append(event)
    return {
        facts.pop("asked_id"): Conversation(facts, events[facts.pop("conversation")], zone)
        for facts in found
    }


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_PAYLOAD_CHARACTERS else f"{text[:MAX_PAYLOAD_CHARACTERS]}…"
