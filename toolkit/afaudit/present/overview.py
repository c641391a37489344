"""The report's first screen and its close, from the audits' results and their background."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter
from typing import Any

import polars as pl

from afaudit.audits.core.result import MOMENT, SEVERITIES, AuditResult, Finding, Verdict
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview import Background
from afaudit.audits.overview.periods import HEADLINES, MEASURES, previous_span
from afaudit.present import headings, readings
from afaudit.present.html import Fragment, render
from afaudit.present.tables import table_html
from afaudit.present.tiles import Tile, figure_in, tile
from afaudit.words import between, when
lazy from afaudit.present import timeline

# How long before an incident something still came with it.
LEAD, RELEASE_LEAD = timedelta(hours=1), timedelta(days=1)
MOST_NAMED = 2
TITLES = {
    "timeline": "Incidents, newest first, and what came with them",
    "problems": "Failed turns, grouped into problems",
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

    @property
    def first_fixes(self) -> list[tuple[str, Finding]]:
        """The gravest findings, from each audit in turn. What has a deadline comes first."""
        has_deadline = any(row["replayable"] for row in self.rows("events", "gaps"))
        results = sorted(
            (result for result in self.results.values() if result.is_monitored),
            key=lambda result: (
                not (has_deadline and result.name == "events"),
                result.verdict != "breach",
            ),
        )
        lists = ([(result.name, finding) for finding in result.findings] for result in results)
        in_turn = [fix for row in zip_longest(*lists) for fix in row if fix]
        return sorted(in_turn, key=lambda fix: SEVERITIES.index(fix[1].severity))[:3]

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """Each incident, with what else happened from shortly before it until it ended."""
        rows, happenings = [], self.background.happenings.to_dicts()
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
                    _came_with(happenings, agent, start, end),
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
            "problems": background.problems,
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
            text=lambda text: re.sub(r"([\\`*_\[\]<>|~&!#])", r"\\\1", " ".join(text.split())),
        )

    def to_dict(self) -> dict[str, Any]:
        previous = [figure.to_dict() for figure in self.background.previous.values()]
        tables = {name: table.to_dicts() for name, table in self.tables.items()}
        return {
            "news": self.news,
            "failures": self.failures,
            "previous": previous,
            "tables": tables,
        }

    def __repr__(self) -> str:
        return self.markdown()

    def _repr_html_(self) -> str:
        return Fragment(self.html("overview.html"), "overview")._repr_html_()


def _came_with(happenings: list[dict[str, Any]], agent: str, start: datetime, end: datetime) -> str:
    """The happenings are in the order of time."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    times = itemgetter("happened_at")
    first = bisect_left(happenings, start - RELEASE_LEAD, key=times)
    for event in happenings[first : bisect_right(happenings, end, key=times)]:
        if event["lane"] == "Releases":
            is_near = event["agent"] == agent
        else:
            is_near = event["happened_at"] >= start - LEAD
        if is_near:
            totals[event["lane"]][str(event["name"])] += event["times"]
    lanes = []
    for lane, own in sorted(totals.items()):
        commonest = sorted(own, key=lambda name: (-own[name], name))[:MOST_NAMED]
        names = ", ".join(f"{name} ({own[name]:,})" for name in commonest)
        lanes.append(f"{lane}: {names}" + (" and others" if len(own) > MOST_NAMED else ""))
    return "; ".join(lanes) or "nothing else"
