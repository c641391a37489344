"""The report's first screen and its close, from the audits' results and their background."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from math import ceil, isclose, log10
from typing import Any

import polars as pl

from afaudit.audits.core.result import MOMENT, AuditResult, Verdict
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview import Background
from afaudit.audits.overview.periods import MEASURES, Restatement, previous_span
from afaudit.audits.problems.ledger import update
from afaudit.audits.problems.problem import Problem
from afaudit.present import headings, problems, readings
from afaudit.present.guidance import Guidance, Practice
from afaudit.present.html import Fragment, render
from afaudit.present.plain import markdown_text
from afaudit.present.scorecard import Scorecard, scorecard
from afaudit.present.tables import table_html
from afaudit.words import between, listed, percent, plain_words, when
lazy from afaudit.present import timeline

MOST_NAMED = 2
TITLES = {
    "timeline": "Incidents, newest first, and what came with them",
    "problems": "Failed turns, grouped by how their errors read",
    "trend": "The last twelve months",
    "restated": "Closed figures that late rows, labels or settings have changed",
    "final_months": "Closed months",
    "sources": "What is loaded",
}
INCIDENTS = pl.Schema(
    {"agent": pl.String(), "started_at": MOMENT, "until": MOMENT}
    | dict.fromkeys(("lasted", "reason", "came_with"), pl.String())
)


@dataclass(frozen=True, repr=False)
class Overview:
    scope: Scope
    verdict: Verdict
    results: Mapping[str, AuditResult]
    background: Background
    # What is new and what is fixed since the last scheduled run, and what could not run.
    news: Sequence[str] = ()
    failures: Sequence[str] = ()
    # A scheduled run has worked these out already, with its own failures among them.
    known_problems: Sequence[Problem] = ()
    # It closes its month.
    is_final: bool = False

    @cached_property
    def scorecard(self) -> Scorecard:
        return scorecard(self.results, self.background.previous)

    @cached_property
    def guidance(self) -> list[Practice]:
        return Guidance(self.results, self.scope, self.background.safeguards).practices()

    @property
    def reason(self) -> str:
        """Why the whole has its verdict, and for whom."""
        deciding = {
            name: result
            for name, result in self.results.items()
            if result.is_monitored and result.verdict == self.verdict
        }
        if not deciding:
            return "Nothing is loaded that an audit reads."
        if self.verdict == "pass":
            return f"Every target is met in {listed(list(deciding), most=len(deciding))}."
        figures = sum(len(readings.deciding(result)) for result in deciding.values())
        if self.verdict != "breach" or figures == 1:
            return readings.reason(next(iter(deciding.values())))
        card = self.scorecard
        agents = [own.name for own in card.agents if "breach" in own.verdicts]
        whose = ([listed(agents)] if agents else []) + ["the platform"] * bool(card.platform)
        return f"Targets are missed by {', and by '.join(whose) or 'the org as a whole'}."

    @property
    def comparison(self) -> str:
        scope = self.scope
        since = scope.moved(*previous_span(scope)).since
        is_partial = scope.oldest_at and since + timedelta(days=1) < scope.oldest_at < scope.since
        only = (
            f", whose traces begin only at {when(scope.oldest_at, scope.zone)}"
            if scope.oldest_at and is_partial
            else ""
        )
        return f"Earlier figures are for the {between(since, scope.since)} before{only}."

    @cached_property
    def problems(self) -> Sequence[Problem]:
        return (
            self.known_problems or update(self.background.memory, self.results, self.scope).problems
        )

    @property
    def first_fixes(self) -> list[Problem]:
        """The worst that are neither accepted nor planned, and that last or left a breach."""
        breached = {name for name, result in self.results.items() if result.verdict == "breach"}
        return [
            problem
            for problem in self.problems
            if problem.state != "accepted"
            and not problem.main.planned
            and any(problem.main.is_lasting or audit in breached for audit, _ in problem.findings)
        ][:3]

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """Each incident, with what happened more than usual in it, or just before."""
        rows = []
        for row in self.rows("reliability", "incidents"):
            agent, start, end = row["agent"], row["started_at"], row["ended_at"] or self.scope.until
            lasted = between(start, end) + ("" if row["ended_at"] else " so far")
            rows.append(
                (
                    agent,
                    start,
                    end,
                    lasted,
                    row["reason"],
                    _came_with(self.background.came_with.filter(agent=agent, started_at=start)),
                )
            )
        return pl.DataFrame(rows, schema=INCIDENTS, orient="row")

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        background, agent = self.background, self.scope.options.agent
        trend = [
            {"month": month}
            | {
                measure.label: readings.read(own).value if own else None
                for name, measure in MEASURES.items()
                for own in [figures.get((name, agent)) or figures.get((name, None))]
            }
            for month, figures in reversed(background.trend.items())
            if figures
        ]
        restated = [_restated(change) for change in background.restated]
        return {
            "timeline": self.incidents.drop("until").reverse(),
            "problems": background.failures,
            "trend": pl.DataFrame(trend),
            "restated": pl.DataFrame(restated),
            "final_months": background.closed_months,
            "sources": background.sources,
        }

    def rows(self, audit: str, table: str) -> list[dict[str, Any]]:
        return self.results[audit].rows(table) if audit in self.results else []

    def html(self, template: str, **values: object) -> str:
        tables, scope = self.tables, self.scope
        has_run = "reliability" in self.results and self.results["reliability"].tables
        unknown = {} if has_run else {"timeline": "not known, as the reliability audit did not run"}
        return render(
            template,
            overview=self,
            scope=scope,
            window=headings.window(scope),
            org=headings.org(scope),
            warnings=headings.warnings(scope),
            reason=readings.reason,
            window_options=headings.window_options(scope),
            has={name: not table.is_empty() for name, table in tables.items()},
            table=lambda name, rows: table_html(
                TITLES[name], tables[name], scope.zone, rows, if_empty=unknown.get(name, "none")
            ),
            impact=lambda problem: problems.impact(problem, scope.zone),
            examples_of=problems.examples_of,
            chart=timeline.draw(self.incidents, self.background.happenings, scope),
            **values,
        )

    def markdown(self) -> str:
        return render(
            "summary.md",
            overview=self,
            heading=f"{headings.org(self.scope)}, {headings.window(self.scope)}",
            warnings=headings.warnings(self.scope),
            reason=readings.reason,
            text=markdown_text,
        )

    def to_dict(self) -> dict[str, Any]:
        previous = [figure.to_dict() for figure in self.background.previous.values()]
        tables = {name: table.to_dicts() for name, table in self.tables.items()}
        return {
            "news": self.news,
            "failures": self.failures,
            "previous": previous,
            "problems": [
                problems.as_json(own, self.scope.zone, has_notes=self.scope.options.include_text)
                for own in self.problems
            ],
            "guidance": [practice._asdict() for practice in self.guidance],
            "tables": tables,
        }

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return Fragment(self.html("overview.html", sections={}), "overview")._repr_html_()


def _restated(change: Restatement) -> dict[str, str]:
    """Both figures, with as many decimals as it takes to tell them apart."""
    pair = change.was, change.now
    shown = [readings.read(own) for own in pair]
    values = [reading.value for reading in shown]
    was, now = (own.value for own in pair)
    if values[0] == values[1] and was and now and not isclose(was, now):
        scale = 100 if change.now.measure.unit is percent else 1
        decimals = max(2, ceil(-log10(abs(was - now) * scale)))
        unit = values[0].lstrip("0123456789.,")
        values = [f"{own * scale:,.{decimals}f}{unit}" for own in (was, now)]
    before, after = (
        "; ".join(
            filter(
                None,
                (
                    value,
                    own.basis,
                    own.target and f"target {own.target}",
                    plain_words(own.verdict or ""),
                ),
            )
        )
        for value, own in zip(values, shown, strict=True)
    )
    return {
        "month": change.month,
        "figure": shown[0].label,
        "agent": shown[0].agent,
        "when_closed": before,
        "now": after,
    }


def _came_with(found: pl.DataFrame) -> str:
    lanes = []
    for (lane,), own in found.group_by("lane", maintain_order=True):
        named = own.head(MOST_NAMED).select("name", "times").rows()
        names = ", ".join(f"{name} ({times:,})" for name, times in named)
        lanes.append(f"{lane}: {names}" + (" and others" if len(own) > MOST_NAMED else ""))
    return "; ".join(lanes) or "nothing unusual"
