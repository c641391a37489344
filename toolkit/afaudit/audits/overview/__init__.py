"""What no one audit can say: other periods, what came with each incident, and what is loaded."""

from dataclasses import dataclass

import polars as pl

from afaudit.audits.events import delivery
from afaudit.audits.overview.periods import Figures, Periods, Restatement
from afaudit.audits.overview.problems import group_problems
from afaudit.audits.parts import Inquiry
from afaudit.audits.result import MOMENT
from afaudit.audits.scope import Scope
from afaudit.database import Database, Row, query, quote
from afaudit.tables import TABLES


@dataclass(frozen=True)
class Background:
    previous: Figures
    # By month, for a month's report.
    trend: dict[str, Figures]
    final_months: list[Row]
    restated: list[Restatement]
    happenings: pl.DataFrame
    problems: pl.DataFrame
    sources: pl.DataFrame


def gather(database: Database, scope: Scope) -> Background:
    periods = Periods(database, scope)
    previous, trend, restated = periods.previous(), periods.trend(), periods.restated()
    scope.apply(database)
    delivery.prepare(Inquiry("events", database, scope))
    return Background(
        previous,
        trend,
        periods.final_months,
        restated,
        database.frame(query("audits/overview/happenings")),
        group_problems(database.frame(query("audits/overview/failure_shapes")), scope),
        _sources(database, scope),
    )


def _sources(database: Database, scope: Scope) -> pl.DataFrame:
    each = (
        query(
            "audits/overview/source",
            source=name,
            table=table.stored_as,
            time=quote(table.time_column),
        )
        for name, table in TABLES.items()
    )
    counted = database.frame(" union all ".join(each))
    states = [scope.synced.get(name) for name in counted["source"]]
    return (
        counted.with_columns(
            source=pl.Series([TABLES[name].salesforce_name for name in counted["source"]]),
            last_sync=pl.Series([state and state.status for state in states], dtype=pl.String),
            last_good_sync_at=pl.Series(
                [state and state.last_good_at for state in states], dtype=MOMENT
            ),
        )
        .filter((pl.col("rows") > 0) | pl.col("last_sync").is_not_null())
        .sort("source")
    )
