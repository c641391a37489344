"""Problems as a list: on a terminal, in HTML and as JSON."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload
from zoneinfo import ZoneInfo

from markupsafe import Markup

from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.problem import Occurrence, Problem
from afaudit.present import headings
from afaudit.present.html import Fragment, render
from afaudit.present.plain import grid, printable
from afaudit.serialise import to_json
from afaudit.words import between, count, when

HEADINGS = ("Id", "State", "Severity", "Conversations", "Owner", "Problem")


def span(occurrence: Occurrence, zone: ZoneInfo) -> str:
    start, end = occurrence.started_at, occurrence.ended_at
    if start:
        return f"from {when(start, zone)}, " + (
            f"for {between(start, end)}" if end else "still going"
        )
    return f"last seen {when(end, zone)}" if end else "still there"


def impact(problem: Problem, zone: ZoneInfo) -> str:
    """When, how much and whose, in one line."""
    main, times = problem.main, len(problem.occurrences)
    parts = [
        span(main, zone) + (f", in {main.planned}" if main.planned else ""),
        problem.deadline and f"deadline {when(problem.deadline, zone)}",
        times > 1 and f"{times} occurrences",
        problem.conversations and f"{count(problem.conversations, 'conversation')} in all",
        ", ".join(problem.agents),
        problem.owner and f"owner: {problem.owner}",
        problem.accepted_until and f"accepted until {when(problem.accepted_until, zone)}",
    ]
    line = "; ".join(str(part) for part in parts if part)
    return f"{line[0].upper()}{line[1:]}."


def examples_of(problem: Problem) -> list[str]:
    """Those of the occurrence that describes it come first."""
    findings = [own.finding for own in problem.telling.sightings]
    findings += (finding for _, finding in problem.findings)
    return list(dict.fromkeys(id for finding in findings for id in finding.session_ids))[:3]


def as_json(problem: Problem, zone: ZoneInfo, *, has_notes: bool = True) -> dict[str, Any]:
    names = ("id", "title", "state", "owner", "conversations", "severity", "agents", "deadline")
    own = ("started_at", "ended_at", "title", "agents", "conversations", "planned")
    return {name: getattr(problem, name) for name in (*names, "accepted_until", "remedy")} | {
        "impact": impact(problem, zone),
        "occurrences": [
            {name: getattr(time, name) for name in own} for time in problem.occurrences
        ],
        "findings": [
            {"audit": audit, "title": finding.title} for audit, finding in problem.findings
        ],
        "notes": [
            {"noted_at": note.noted_at, "text": note.text, "accepted_until": note.accepted_until}
            for note in (problem.notes if has_notes else ())
        ],
    }


def _cells(problem: Problem, zone: ZoneInfo) -> list[str]:
    title = problem.title + (f" (in {problem.main.planned})" if problem.main.planned else "")
    title += f"; deadline {when(problem.deadline, zone)}" if problem.deadline else ""
    conversations = "–" if problem.conversations is None else f"{problem.conversations:,}"
    return [problem.state, problem.severity, conversations, problem.owner or "–", title]


def table(problems: Sequence[Problem], zone: ZoneInfo) -> Markup:
    rows = [(problem.id, _cells(problem, zone)) for problem in problems]
    return Markup(render("problems.html", headings=HEADINGS, rows=rows))


@dataclass(frozen=True, repr=False)
class Problems(Sequence[Problem]):
    """Worst first."""

    scope: Scope
    problems: Sequence[Problem]
    # The audits that could not vouch for what they did not find.
    unsettled: Sequence[str]

    @overload
    def __getitem__(self, place: int) -> Problem: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Problem]: ...
    def __getitem__(self, place: int | slice) -> Problem | Sequence[Problem]:
        return self.problems[place]

    def __len__(self) -> int:
        return len(self.problems)

    def to_json(self) -> str:
        return to_json([as_json(problem, self.scope.zone) for problem in self])

    def _summary(self) -> str:
        states = ", ".join(
            f"{n} {state}" for state, n in Counter(own.state for own in self).items()
        )
        found = f"{count(len(self), 'problem')}: {states}." if self else "No problem was found."
        doubt = f" There may be more, as these have no verdict: {', '.join(self.unsettled)}."
        return found + (doubt if self.unsettled else "")

    def __repr__(self) -> str:
        top = "\n".join([f"Window: {headings.window(self.scope)}", *headings.warnings(self.scope)])
        rows = grid(HEADINGS, ([own.id, *_cells(own, self.scope.zone)] for own in self))
        close = " `afaudit show ID` opens one." if self else ""
        return printable("\n\n".join([top, *([rows] if self else []), self._summary() + close]))

    def _repr_html_(self) -> str:
        html = Markup("<p>{}</p>").format(
            " ".join([*headings.warnings(self.scope), self._summary()])
        )
        return Fragment(html + table(self, self.scope.zone), "problems")._repr_html_()
