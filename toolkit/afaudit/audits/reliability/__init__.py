"""Do conversations succeed, how often does an agent break, and how soon does it recover?"""

from dataclasses import replace

import polars as pl

from afaudit.audits.reliability import activity, budget, findings, incidents, latency, success
from afaudit.audits.reliability.notes import notes
from afaudit.audits.result import AuditResult, Indicator, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database, query


def audit(database: Database, scope: Scope) -> AuditResult:
    def table(name: str) -> pl.DataFrame:
        return database.frame(
            query(f"audits/reliability/{name}"),
            zone=scope.zone.key,
            provisional_since=scope.provisional_since,
            include_text=scope.options.include_text,
        )

    loaded = database.row(
        query("audits/reliability/prepare"),
        since=scope.since,
        until=scope.until,
        agent=scope.options.agent,
        include_test=scope.options.include_test,
    )
    tables = {"incidents": incidents.list_incidents(database, scope)}
    tables |= {
        name: table(name)
        for name in (
            "outcomes",
            "outcomes_by_agent",
            "outcome_reasons",
            "failure_modes",
            "failing_topics",
            "failing_actions",
            "contradicted",
            "unanswered",
        )
    }
    if not scope.options.include_text:
        tables["failure_modes"] = tables["failure_modes"].drop("example_error")
    failed = table("failed_conversations")
    traffic = activity.Traffic(table("activity"), scope)
    tables |= {
        "daily": success.with_rates(table("daily")),
        "breakdown": success.with_rates(table("breakdown")),
        "latency": table("latency"),
        "silences": traffic.silences,
        "holes": traffic.holes,
        "burn_alerts": budget.alerts(traffic, failed, scope),
    }
    counts = success.count_conversations(tables["outcomes"], traffic, scope)
    tables["error_budgets"] = budget.budgets(counts, failed, scope)
    indicators = (
        *success.indicators(counts, tables["breakdown"], loaded["strays"], scope),
        *incidents.indicators(counts, tables["incidents"], traffic, scope),
        *latency.indicators(counts, tables["latency"], scope),
        *budget.indicators(tables["error_budgets"]),
    )
    indicators = tuple(_mind_holes(indicator, traffic.holes) for indicator in indicators)
    return AuditResult(
        name="reliability",
        scope=scope,
        verdict=worst(indicator.verdict for indicator in indicators),
        indicators=indicators,
        findings=by_severity(findings.find(indicators, tables, scope)),
        tables=tables,
        notes=tuple(notes(loaded, counts, scope)),
        is_monitored=loaded["oldest_at"] is not None or loaded["has_steps"],
    )


def _mind_holes(indicator: Indicator, holes: pl.DataFrame) -> Indicator:
    """A hole could hide an incident. Success has its own rule, which counts what is missing."""
    if indicator.verdict != "pass" or indicator.name.endswith("_success"):
        return indicator
    if indicator.agent not in holes["agent"]:
        return indicator
    return replace(indicator, verdict="inconclusive", note="the data has a hole")
