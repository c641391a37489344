"""The five headline figures in other periods: the one before, past months, and closed months."""

import json
from dataclasses import dataclass
from datetime import datetime
from math import isclose

from afaudit.audits import AUDITS
from afaudit.audits.core.result import Indicator, distinct
from afaudit.audits.core.scope import Scope, month_span
from afaudit.database import Database, query
from afaudit.stats.spans import Span

# By audit.
HEADLINES = {
    "reliability": ("conversation_success", "mtbf_hours", "mttr_minutes"),
    "grounding": ("grounding_accuracy",),
    "events": ("replay_gaps",),
}
MEASURES = {
    name: AUDITS[audit].measures_by_name[name] for audit in HEADLINES for name in HEADLINES[audit]
}
MONTHS = 12

# By name and agent.
type Figures = dict[tuple[str, str | None], Indicator]


@dataclass(frozen=True)
class Restatement:
    month: str
    was: Indicator
    now: Indicator


def previous_span(scope: Scope) -> Span:
    if scope.options.month:
        return month_span(scope.options.month, -1)
    return scope.since - (scope.until - scope.asked_since), scope.since


class Periods:
    def __init__(self, database: Database, scope: Scope) -> None:
        self.database, self.scope = database, scope
        self._known: dict[tuple[datetime, datetime, bool], Figures] = {}

    def previous(self) -> Figures:
        return self._figures(*previous_span(self.scope))

    def trend(self) -> dict[str, Figures]:
        month = self.scope.options.month
        spans = [month_span(month, later) for later in range(1 - MONTHS, 1)] if month else []
        return {f"{since:%Y-%m}": self._figures(since, until) for since, until in spans}

    def restated(self) -> list[Restatement]:
        """A month is closed for real traffic, so that is compared, for the agents in scope."""
        found, only = [], self.scope.options.agent
        for month, indicators in self.database.tuples(
            "select month, indicators from final_months order by month desc limit $most",
            most=MONTHS,
        ):
            closed = {
                (row["name"], row["agent"]): Indicator.from_dict(MEASURES[row["name"]], row)
                for row in json.loads(indicators)
                if row["name"] in MEASURES and only in (None, row["agent"])
            }
            current = self._figures(*month_span(month), include_test=False)
            for name, agent in dict.fromkeys(
                (own.name, own.agent)
                for figures in (closed, current)
                for own in distinct(figures.values())
            ):
                blank = Indicator(MEASURES[name], None, agent=agent)
                was, now = (figures.get((name, agent), blank) for figures in (closed, current))
                if only in (None, agent) and not _is_same(was, now):
                    found.append(Restatement(month, was, now))
        return found

    def _figures(self, since: datetime, until: datetime, **options: object) -> Figures:
        scope = self.scope.moved(since, until, **options)
        if (key := (since, until, scope.options.include_test)) not in self._known:
            has_rows = self.database.row(
                query("audits/overview/has_rows"), since=scope.since, until=scope.until
            )
            self._known[key] = {
                (indicator.name, indicator.agent): indicator
                for audit, names in HEADLINES.items()
                if has_rows[audit]
                for indicator in AUDITS[audit].run(self.database, scope).indicators
                if indicator.name in names
            }
        return self._known[key]


def _is_same(was: Indicator, now: Indicator) -> bool:
    if was.value is None or now.value is None:
        return was.value == now.value
    return isclose(was.value, now.value) and (was.verdict, was.target) == (now.verdict, now.target)
