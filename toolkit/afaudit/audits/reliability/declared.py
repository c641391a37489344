"""The same figures without the windows that the settings declare. Verdicts stay with the whole."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import polars as pl

from afaudit.audits.core import Figure, Inquiry
from afaudit.audits.core.result import MOMENT
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.activity import Traffic, touching
from afaudit.audits.reliability.incidents import mean_times, operating_hours
from afaudit.errors import suggest

WINDOWS = pl.Schema(
    {"agent": pl.String(), "started_at": MOMENT, "ended_at": MOMENT, "reason": pl.String()}
)


def windows(scope: Scope, agents: Collection[str]) -> pl.DataFrame:
    settings = scope.settings
    rows = [
        (window.agent, *settings.span("declared", window.since, window.until), window.reason)
        for window in settings.declared
    ]
    rows = [row for row in rows if row[0] in (None, *agents)]
    return touching(pl.DataFrame(rows, schema=WINDOWS, orient="row"), scope)


def figures(inquiry: Inquiry, traffic: Traffic) -> Iterator[Figure]:
    scope, declared, incidents = (
        inquiry.scope,
        inquiry.tables["declared"],
        inquiry.tables["incidents"],
    )
    if declared.is_empty():
        return
    declared = declared.drop("reason")
    counts = inquiry.frame("declared", declared=declared.to_dicts())
    downtime = pl.concat([incidents.select(declared.columns), declared])
    hours = {agent: operating_hours(agent, downtime, traffic, scope) for agent in counts["agent"]}
    begun = incidents.filter(pl.col("started_at") >= scope.since)
    for agent, since, until in declared.iter_rows():
        is_own = pl.col("agent") == agent if agent else pl.lit(True)
        begun = begun.remove(is_own & pl.col("started_at").is_between(since, until, closed="left"))
    for agent in [*([] if scope.options.agent else [None]), *hours]:
        own, failures = (rows.filter(agent=agent) if agent else rows for rows in (counts, begun))
        success = measures.CONVERSATION_SUCCESS_UNDECLARED.rate(
            int(own["successes"].sum()),
            int(own["judged"].sum()),
            agent=agent,
        )
        mtbf, mttr, *_ = mean_times(
            agent, hours[agent] if agent else sum(hours.values()), failures, 0
        )
        yield success
        yield replace(mtbf, measure=measures.MTBF_HOURS_UNDECLARED)
        yield replace(mttr, measure=measures.MTTR_MINUTES_UNDECLARED)


def notes(scope: Scope, agents: Collection[str]) -> Iterator[str]:
    for name in sorted(
        {window.agent for window in scope.settings.declared if window.agent} - {*agents}
    ):
        yield f"A declared window names {name!r}, which has no traffic. {suggest(name, agents)}"
