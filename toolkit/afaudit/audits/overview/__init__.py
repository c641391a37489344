"""What no one audit can say: other periods, what came with each incident, and what is loaded."""

from dataclasses import dataclass

import polars as pl

from afaudit.audits import events, reliability, resilience
from afaudit.audits.core import Inquiry
from afaudit.audits.core.result import MOMENT
from afaudit.audits.core.scope import Scope
from afaudit.audits.overview.coincidences import came_with
from afaudit.audits.overview.periods import Figures, Periods, Restatement
from afaudit.audits.overview.wordings import group_failures
from afaudit.audits.problems.memory import Memory, recall
from afaudit.audits.reliability import incidents
from afaudit.audits.reliability.activity import touching
from afaudit.database import Database, Row, query
from afaudit.tables import TABLES

SOURCES = pl.Schema(
    {
        "source": pl.String(),
        "rows": pl.Int64(),
        "first_at": MOMENT,
        "newest_at": MOMENT,
        "last_sync": pl.String(),
        "last_good_sync_at": MOMENT,
    }
)


@dataclass(frozen=True)
class Background:
    previous: Figures
    # By month, for a month's report.
    trend: dict[str, Figures]
    closed_months: pl.DataFrame
    restated: list[Restatement]
    happenings: pl.DataFrame
    came_with: pl.DataFrame
    failures: pl.DataFrame
    sources: pl.DataFrame
    memory: Memory
    safeguards: Row

    @classmethod
    def empty(cls) -> Background:
        """For a run that draws nothing."""
        none = pl.DataFrame()
        unseen = {"log_rows": 0, "correlated_rows": 0, "unguarded_agents": []}
        return cls({}, {}, none, [], none, none, none, none, Memory(), unseen)


def gather(database: Database, scope: Scope) -> Background:
    periods = Periods(database, scope)
    previous, trend, restated = periods.previous(), periods.trend(), periods.restated()
    inquiry: Inquiry = Inquiry(reliability.AUDIT, database, scope)
    values = inquiry.of(events.AUDIT).bound()
    return Background(
        previous,
        trend,
        database.frame(query("audits/overview/closed_months")),
        restated,
        database.frame(query("audits/overview/happenings"), **values),
        came_with(inquiry, touching(incidents.whole_history(inquiry).result(), scope)),
        group_failures(database.frame(query("audits/overview/failure_shapes")), scope),
        _sources(scope),
        recall(database),
        database.row(
            query("audits/overview/safeguards"), **inquiry.of(resilience.AUDIT).bound() | values
        ),
    )


def _sources(scope: Scope) -> pl.DataFrame:
    rows = []
    for name in scope.loaded.keys() | scope.synced.keys():
        extent, state = scope.loaded.get(name, (0, None, None)), scope.synced.get(name)
        sync = (state.status, state.last_good_at) if state else (None, None)
        rows.append((TABLES[name].salesforce_name, *extent[:3], *sync))
    return pl.DataFrame(rows, schema=SOURCES, orient="row").sort("source")
