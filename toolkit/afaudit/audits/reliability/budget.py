"""The error budget, and the alerts on how fast it burned."""

from collections.abc import Iterator
from math import floor

import polars as pl

from afaudit.audits.core import Figure
from afaudit.audits.core.result import MOMENT
from afaudit.audits.core.scope import Scope
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.activity import Traffic, touching
from afaudit.audits.reliability.success import Counts
from afaudit.stats.burn import RULES, STEP, burn_alerts

BUDGETS = pl.Schema(
    {
        "agent": pl.String(),
        "judged": pl.Int64(),
        "failed": pl.Int64(),
        "allowed": pl.Int64(),
        "burn_rate": pl.Float64(),
        "exhausted_at": MOMENT,
    }
)
ALERTS = pl.Schema(
    {
        "agent": pl.String(),
        "action": pl.String(),
        "window_hours": pl.Int64(),
        "started_at": MOMENT,
        "ended_at": MOMENT,
        "peak_burn_rate": pl.Float64(),
        "failed": pl.Int64(),
        "judged": pl.Int64(),
        "example_sessions": pl.List(pl.String()),
    }
)


def budgets(counts: Counts, failures: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    rows = []
    for agent, tally in counts.items():
        failed, judged = tally["failure"], tally["success"] + tally["failure"]
        if judged:
            # Rounded first: (1 - 0.9) * 100 is just under 10.
            budget = round((1 - scope.settings.targets(agent).success_target) * judged, 9)
            times = failures.filter(pl.col("started_at") >= scope.since, agent=agent)["started_at"]
            exhausted_at = times[floor(budget)] if failed > budget else None
            rows.append((agent, judged, failed, floor(budget), failed / budget, exhausted_at))
    return pl.DataFrame(rows, schema=BUDGETS, orient="row")


def figures(budgets: pl.DataFrame) -> Iterator[Figure]:
    for row in budgets.to_dicts():
        yield measures.BURN_RATE.of(
            row["burn_rate"], row["failed"], row["judged"], agent=row["agent"]
        )


def alerts(traffic: Traffic, failures: pl.DataFrame, scope: Scope) -> pl.DataFrame:
    """Evaluated over the agent's whole history, so that the window's edge hides none."""
    rows = []
    for agent, steps in traffic.by_agent.items():
        targets = scope.settings.targets(agent)
        series = traffic.series(steps, STEP)
        step_ends = series["step_at"] + STEP
        failed, judged = series["failed"].to_numpy(), series["judged"].to_numpy()
        own = failures.filter(agent=agent)
        for rule in RULES:
            for alert in burn_alerts(
                failed, judged, rule, target=targets.success_target, floor=targets.min_conversations
            ):
                fired_at = step_ends[alert.fired]
                rows.append(
                    (
                        agent,
                        rule.action,
                        rule.long_hours,
                        fired_at,
                        None if alert.cleared is None else step_ends[alert.cleared],
                        alert.peak_burn_rate,
                        alert.failed,
                        alert.judged,
                        own.filter(pl.col("started_at") < fired_at)["session_id"][-3:].to_list(),
                    )
                )
    return touching(pl.DataFrame(rows, schema=ALERTS, orient="row"), scope)
