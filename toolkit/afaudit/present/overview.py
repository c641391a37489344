"""The report's first screen and its close, from the audits' JSON and their background."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import zip_longest
from operator import itemgetter
from typing import Any

import polars as pl

from afaudit.audits.overview import Background
from afaudit.audits.overview.periods import HEADLINES, previous_span
from afaudit.audits.result import MOMENT, SEVERITIES, Verdict
from afaudit.audits.scope import Scope
from afaudit.present import labels, measures
from afaudit.present.html import Fragment, render
from afaudit.present.tables import table_html
from afaudit.present.tiles import Tile, figure_in, tile
from afaudit.words import between, when
lazy from afaudit.present.charts import timeline

# How long before an incident something still came with it.
LEAD, RELEASE_LEAD = timedelta(hours=1), timedelta(days=1)
MOST_NAMED = 2
INCIDENTS = pl.Schema(
    {"agent": pl.String(), "started_at": MOMENT, "until": MOMENT}
    | dict.fromkeys(("lasted", "reason", "came_with"), pl.String())
)


@dataclass(frozen=True, repr=False)
class Overview:
    scope: Scope
    verdict: Verdict
    results: Mapping[str, dict[str, Any]]
    background: Background
    # What is new and what is fixed since the last scheduled run, and what could not run.
    news: Sequence[str] = ()
    failures: Sequence[str] = ()

    @property
    def tiles(self) -> list[Tile]:
        return [
            tile(name, self.results[audit], self.scope.options.agent, self.background.previous)
            for name, audit in HEADLINES.items()
            if audit in self.results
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
    def first_fixes(self) -> list[dict[str, Any]]:
        """The gravest findings, from each audit in turn. What has a deadline comes first."""
        has_deadline = any(row["replayable"] for row in self.rows("events", "gaps"))
        results = sorted(
            self.results.items(),
            key=lambda pair: (
                not (has_deadline and pair[0] == "events"),
                pair[1]["verdict"] != "breach",
            ),
        )
        lists = (
            [one | {"audit": name} for one in result["findings"]]
            for name, result in results
            if result["monitored"]
        )
        in_turn = [one for row in zip_longest(*lists) for one in row if one]
        return sorted(in_turn, key=lambda one: SEVERITIES.index(one["severity"]))[:3]

    @cached_property
    def incidents(self) -> pl.DataFrame:
        """Each incident, with what else happened from shortly before it until it ended."""
        rows, happenings = [], self.background.happenings.to_dicts()
        for one in self.rows("reliability", "incidents"):
            start = datetime.fromisoformat(one["started_at"])
            end = datetime.fromisoformat(one["ended_at"]) if one["ended_at"] else self.scope.until
            lasted = between(start, end) + " so far" * (not one["ended_at"])
            rows.append(
                (
                    one["agent"],
                    start,
                    end,
                    lasted,
                    one["reason"],
                    _came_with(happenings, one["agent"], start, end),
                )
            )
        return pl.DataFrame(rows, schema=INCIDENTS, orient="row")

    @property
    def tables(self) -> dict[str, pl.DataFrame]:
        background, agent = self.background, self.scope.options.agent
        trend = [
            {"month": month}
            | {
                measures.MEASURES[name].label: measures.read(figure_in(figures, name, agent)).value
                for name in HEADLINES
            }
            for month, figures in background.trend.items()
        ]
        restated = [
            {"month": one.month, "figure": was.label, "agent": was.agent}
            | {
                "when_closed": f"{was.value} {was.verdict or ''}".strip(),
                "now": f"{now.value} {now.verdict or ''}".strip(),
            }
            for one in background.restated
            for was, now in [(measures.read(one.was), measures.read(one.now))]
        ]
        closed = [
            {key: row[key] for key in ("month", "closed_at", "report_sha256")}
            for row in background.final_months
        ]
        return {
            "timeline": self.incidents.drop("until").reverse(),
            "problems": background.problems,
            "trend": pl.DataFrame(trend),
            "restated": pl.DataFrame(restated),
            "final_months": pl.DataFrame(closed),
            "sources": background.sources,
        }

    def rows(self, audit: str, table: str) -> list[dict[str, Any]]:
        """As they are in the JSON. An audit that did not run has none."""
        return list(self.results.get(audit, {}).get("tables", {}).get(table, ()))

    def html(self, template: str, **values: object) -> str:

        tables, scope = self.tables, self.scope
        return render(
            template,
            overview=self,
            scope=scope,
            window=labels.window(scope),
            org=labels.org(scope),
            warnings=labels.warnings(scope),
            verdicts=labels.VERDICTS,
            has={name: not table.is_empty() for name, table in tables.items()},
            table=lambda name, rows: table_html(name, tables[name], scope.zone, rows),
            chart=timeline.draw(self.incidents, self.background.happenings, scope),
            **values,
        )

    def markdown(self) -> str:
        return render(
            "summary.md",
            overview=self,
            heading=f"{labels.org(self.scope)}, {labels.window(self.scope)}",
            warnings=labels.warnings(self.scope),
            verdicts=labels.VERDICTS,
            text=lambda text: re.sub(r"([\\`*_\[\]<>|~&!#])", r"\\\1", " ".join(text.split())),
        )

    def to_dict(self) -> dict[str, Any]:
        previous = [asdict(one) for one in self.background.previous.values()]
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
    for one in happenings[first : bisect_right(happenings, end, key=times)]:
        if one["lane"] == "Releases":
            is_near = one["agent"] == agent
        else:
            is_near = one["happened_at"] >= start - LEAD
        if is_near:
            totals[one["lane"]][str(one["name"])] += one["times"]
    lanes = []
    for lane, own in sorted(totals.items()):
        commonest = sorted(own, key=lambda name: (-own[name], name))[:MOST_NAMED]
        names = ", ".join(f"{name} ({own[name]:,})" for name in commonest)
        lanes.append(f"{lane}: {names}" + " and others" * (len(own) > MOST_NAMED))
    return "; ".join(lanes) or "nothing else"
