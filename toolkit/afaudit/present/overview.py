"""The report's first screen and its close, from the audits' results and their background."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import polars as pl

from afaudit.audits.core.result import MOMENT, AuditResult, Verdict
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview import Background
from afaudit.audits.overview.periods import HEADLINES, MEASURES, previous_span
from afaudit.audits.problems.ledger import update
from afaudit.audits.problems.problem import Problem
from afaudit.present import headings, problems, readings
from afaudit.present.html import Fragment, render
from afaudit.present.plain import markdown_text
from afaudit.present.tables import table_html
from afaudit.present.tiles import Tile, figure_in, tile
from afaudit.words import between, when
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

    @property
    def tiles(self) -> list[Tile]:
        return [
            tile(MEASURES[name], self.results[audit], self.background.previous)
            for audit, names in HEADLINES.items()
            if audit in self.results
            for name in names
        ]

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
        """The worst that are neither accepted nor planned, and that there is advice for."""
        return [
            problem
            for problem in self.problems
            if problem.state != "accepted" and not problem.main.planned and problem.findings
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
                measure.label: readings.read(figure_in(figures, measure, agent)).value
                for measure in MEASURES.values()
            }
            for month, figures in background.trend.items()
        ]
        restated = [
            {"month": change.month, "figure": was.label, "agent": was.agent}
            | {
                "when_closed": f"{was.value} {was.verdict or ''}".strip(),
                "now": f"{now.value} {now.verdict or ''}".strip(),
            }
            for change in background.restated
            for was, now in [(readings.read(change.was), readings.read(change.now))]
        ]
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
            verdicts=headings.VERDICTS,
            has={name: not table.is_empty() for name, table in tables.items()},
            table=lambda name, rows: table_html(
                TITLES[name], tables[name], scope.zone, rows, if_empty=unknown.get(name, "none")
            ),
            impact=lambda problem: problems.impact(problem, scope.zone),
            problem_table=problems.table(self.problems, scope.zone),
            chart=timeline.draw(self.incidents, self.background.happenings, scope),
            **values,
        )

    def markdown(self) -> str:
        return render(
            "summary.md",
            overview=self,
            heading=f"{headings.org(self.scope)}, {headings.window(self.scope)}",
            warnings=headings.warnings(self.scope),
            verdicts=headings.VERDICTS,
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
            "tables": tables,
        }

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return Fragment(self.html("overview.html"), "overview")._repr_html_()


def _came_with(found: pl.DataFrame) -> str:
    lanes = []
    for (lane,), own in found.group_by("lane", maintain_order=True):
        named = own.head(MOST_NAMED).select("name", "times").rows()
        names = ", ".join(f"{name} ({times:,})" for name, times in named)
        lanes.append(f"{lane}: {names}" + (" and others" if len(own) > MOST_NAMED else ""))
    return "; ".join(lanes) or "nothing unusual"
