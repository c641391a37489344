"""The same figures without the windows that the settings declare. Verdicts stay with the whole."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import polars as pl

from afaudit.audits.reliability.activity import Traffic, touching
from afaudit.audits.reliability.incidents import mean_times, operating_hours
from afaudit.audits.result import MOMENT, Indicator
from afaudit.audits.scope import Scope
from afaudit.audits.verdicts import rate
from afaudit.database import Database, query
from afaudit.errors import suggest

WINDOWS = pl.Schema(
    {"agent": pl.String(), "started_at": MOMENT, "ended_at": MOMENT, "reason": pl.String()}
)
SUFFIX = "_undeclared"


def windows(scope: Scope, agents: Collection[str]) -> pl.DataFrame:
    settings = scope.settings
    rows = [
        (one.agent, *settings.span("declared", one.since, one.until), one.reason)
        for one in settings.declared
    ]
    rows = [row for row in rows if row[0] in (None, *agents)]
    return touching(pl.DataFrame(rows, schema=WINDOWS, orient="row"), scope)


def indicators(
    database: Database,
    declared: pl.DataFrame,
    incidents: pl.DataFrame,
    traffic: Traffic,
    scope: Scope,
) -> Iterator[Indicator]:
    if declared.is_empty():
        return
    declared = declared.drop("reason")
    counts = database.frame(query("audits/reliability/declared"), declared=declared.to_dicts())
    downtime = pl.concat([incidents.select(declared.columns), declared])
    hours = {agent: operating_hours(agent, downtime, traffic, scope) for agent in counts["agent"]}
    begun = incidents.filter(pl.col("started_at") >= scope.since)
    for agent, since, until in declared.iter_rows():
        is_own = pl.col("agent") == agent if agent else pl.lit(True)
        begun = begun.remove(is_own & pl.col("started_at").is_between(since, until, closed="left"))
    for agent in [*([] if scope.options.agent else [None]), *hours]:
        own, failures = (one.filter(agent=agent) if agent else one for one in (counts, begun))
        success = rate(
            "conversation_success",
            int(own["successes"].sum()),
            int(own["judged"].sum()),
            agent=agent,
        )
        mtbf, mttr, *_ = mean_times(
            agent, hours[agent] if agent else sum(hours.values()), failures, 0
        )
        yield from (replace(one, name=one.name + SUFFIX) for one in (success, mtbf, mttr))


def notes(scope: Scope, agents: Collection[str]) -> Iterator[str]:
    for name in sorted({one.agent for one in scope.settings.declared if one.agent} - {*agents}):
        yield f"A declared window names {name!r}, which has no traffic. {suggest(name, agents)}"
