"""The draft of a postmortem: as text, Markdown, HTML and JSON, all from the same sections."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import fill
from typing import Any

import polars as pl

from afaudit.audits.core import Column
from afaudit.audits.problems.postmortem import Facts
from afaudit.database import Row
from afaudit.present import headings, problems
from afaudit.present.html import Fragment, render
from afaudit.present.plain import grid, markdown_text, printable
from afaudit.present.tables import worded
from afaudit.serialise import to_json
from afaudit.words import count, duration, percent, when

COLUMNS = {
    "share": Column("Affected with it", percent),
    "other_share": Column("Without it", percent),
    "affected_seconds": Column("An affected turn", duration),
    "sound_seconds": Column("A sound turn", duration),
}
MOST_FINDINGS = 20

# A heading, with sentences or a table's headings and cells.
type Section = tuple[str, list[str] | tuple[list[str], list[list[str]]]]


def cases_in_words(row: Row) -> str:
    """Whether a problem's test cases pass now."""
    cases, passed, failed = count(row["cases"], "test case"), row["passed"], row["failed"]
    if not passed + failed:
        return f"No result of its {cases} is imported yet."
    if passed == row["cases"]:
        return f"It passes all of its {cases} now."
    unrun = row["cases"] - passed - failed
    return f"Of its {cases}, {passed} pass and {failed} fail" + (
        f", and {unrun} have no result." if unrun else "."
    )


@dataclass(frozen=True, repr=False)
class Postmortem(Facts):
    def to_dict(self) -> dict[str, Any]:
        tables = ("timeline", "traits", "step_times")
        return problems.as_json(self.problem, self.scope.zone) | {
            "occurrence": {
                **{
                    name: getattr(self.occurrence, name)
                    for name in ("started_at", "ended_at", "conversations")
                },
                **{
                    name: getattr(self, name)
                    for name in ("impact", "defences", "remedy", "example_sessions")
                },
                **{
                    name: table.to_dicts()
                    for name in tables
                    if (table := getattr(self, name)) is not None
                },
            },
            "tests": self.tests
            and {name: self.tests[name] for name in ("cases", "passed", "failed", "tested_at")},
        }

    def to_json(self) -> str:
        return to_json(self.to_dict())

    def markdown(self) -> str:
        def line(cells: list[str]) -> str:
            return f"| {' | '.join(map(markdown_text, cells))} |"

        blocks = [f"# {markdown_text(self._title())}", *map(markdown_text, self._opening())]
        for heading, body in self._sections():
            if isinstance(body, tuple):
                lines = [line(body[0]), "|---" * len(body[0]) + "|", *map(line, body[1])]
            else:
                lines = [f"- {markdown_text(sentence)}" for sentence in body]
            blocks += [f"## {heading}", "\n".join(lines)]
        return "\n\n".join(blocks) + "\n"

    def __repr__(self) -> str:
        blocks = ["\n".join([self._title(), *(fill(line, 100) for line in self._opening())])]
        for heading, body in self._sections():
            text = (
                grid(*body)
                if isinstance(body, tuple)
                else "\n".join(
                    fill(f"- {own}", 100, subsequent_indent="  ", break_on_hyphens=False)
                    for own in body
                )
            )
            blocks.append(f"{heading.upper()}\n{text}")
        return printable("\n\n".join(blocks))

    def _repr_html_(self) -> str:
        sections = [(heading, body, isinstance(body, tuple)) for heading, body in self._sections()]
        html = render(
            "postmortem.html", title=self._title(), opening=self._opening(), sections=sections
        )
        return Fragment(html, self.problem.id)._repr_html_()

    def _title(self) -> str:
        return f"{self.problem.id}: {self.occurrence.title}"

    def _opening(self) -> list[str]:
        problem, occurrence = self.problem, self.occurrence
        planned = f", in {occurrence.planned}" if occurrence.planned else ""
        return [
            f"State: {problem.state}. Severity: {occurrence.severity}. "
            f"Owner: {occurrence.owner or 'none'}.",
            f"This occurrence: {problems.span(occurrence, self.scope.zone)}{planned}.",
            *headings.warnings(self.scope),
        ]

    def _sections(self) -> Iterator[Section]:
        problem, zone = self.problem, self.scope.zone

        def table(frame: pl.DataFrame) -> tuple[list[str], list[list[str]]]:
            return worded(frame, zone, COLUMNS)

        notes = [
            f"{when(note.noted_at, zone)}: {'(purged)' if note.text is None else note.text}"
            + (
                f" (accepted until {when(note.accepted_until, zone)})"
                if note.accepted_until
                else ""
            )
            for note in problem.notes
        ]
        findings = [f"{audit}: {finding.title}" for audit, finding in problem.findings]
        if (more := len(findings) - MOST_FINDINGS) > 0:
            findings[MOST_FINDINGS:] = [f"{more} more are in the JSON."]
        traits = (
            []
            if self.traits is None
            else ["No version, topic, action, model, channel or parent does."]
        )
        sections: list[Section] = [
            ("Impact", self.impact),
            ("Timeline", table(self.timeline) if len(self.timeline) else []),
            (
                "What sets the affected turns apart",
                table(self.traits) if self.traits is not None and len(self.traits) else traits,
            ),
            ("Where the time went", table(self.step_times) if len(self.step_times) else []),
            ("The breaker and the fallback", self.defences),
            ("What to change", [self.remedy]),
            ("Notes", notes),
            ("Tests", [cases_in_words(self.tests)] if self.tests else []),
            ("Other occurrences", list(self._others())),
            ("Findings that it explains", findings),
            ("Example conversations", self.example_sessions),
        ]
        yield from (section for section in sections if section[1])

    def _others(self) -> Iterator[str]:
        zone = self.scope.zone
        for own in self.problem.occurrences:
            if own is not self.occurrence:
                start = own.started_at and own.started_at.astimezone(zone)
                option = f"--on {start:%Y-%m-%dT%H:%M}" if start else "--on now"
                planned = f", in {own.planned}" if own.planned else ""
                yield f"{own.title}, {problems.span(own, zone)}{planned}. Open it with {option}."
