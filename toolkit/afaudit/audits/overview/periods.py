"""The five headline figures in other periods: the one before, past months, and closed months."""

import json
from dataclasses import dataclass
from datetime import datetime
from math import isclose

from afaudit.audits import AUDITS
from afaudit.audits.result import Indicator
from afaudit.audits.scope import Scope, month_span
from afaudit.database import Database, query
from afaudit.stats.spans import Span

HEADLINES = {
    "conversation_success": "reliability",
    "mtbf_hours": "reliability",
    "mttr_minutes": "reliability",
    "grounding_accuracy": "grounding",
    "replay_gaps": "events",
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
    return scope.since - (scope.until - scope.since), scope.since


class Periods:
    def __init__(self, database: Database, scope: Scope) -> None:
        self.database, self.scope = database, scope
        self.final_months = database.rows(query("history/final_months"))[:MONTHS]
        self._known: dict[Span, Figures] = {}

    def previous(self) -> Figures:
        return self._figures(*previous_span(self.scope))

    def trend(self) -> dict[str, Figures]:
        month = self.scope.options.month
        spans = [month_span(month, later) for later in range(1 - MONTHS, 1)] if month else []
        return {f"{since:%Y-%m}": self._figures(since, until) for since, until in spans}

    def restated(self) -> list[Restatement]:
        """A month is closed for the whole org's real traffic, so only that can be compared."""
        if self.scope.options.agent or self.scope.options.include_test:
            return []
        found = []
        for row in self.final_months:
            closed = {
                (one["name"], one["agent"]): Indicator(**one)
                for one in json.loads(row["indicators"])
            }
            current = self._figures(*month_span(row["month"]))
            for key in (key for key in closed | current if key[0] in HEADLINES):
                was, now = (
                    figures.get(key, Indicator(key[0], key[1], None))
                    for figures in (closed, current)
                )
                if not _is_same(was, now):
                    found.append(Restatement(row["month"], was, now))
        return found

    def _figures(self, since: datetime, until: datetime) -> Figures:
        if (since, until) not in self._known:
            scope = self.scope.moved(since, until)
            has_rows = self.database.row(
                query("audits/overview/has_rows"), since=scope.since, until=scope.until
            )
            self._known[since, until] = {
                (one.name, one.agent): one
                for name in dict.fromkeys(HEADLINES.values())
                if has_rows[name]
                for one in AUDITS[name].audit(self.database, scope).indicators
                if one.name in HEADLINES
            }
        return self._known[since, until]


def _is_same(was: Indicator, now: Indicator) -> bool:
    if was.value is None or now.value is None:
        return was.value == now.value
    return isclose(was.value, now.value) and was.verdict == now.verdict
