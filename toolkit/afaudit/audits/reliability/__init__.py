"""Do conversations succeed, how often does an agent break, and how soon does it recover?"""

import polars as pl

from afaudit.audits.freshness import mind_freshness, unsynced
from afaudit.audits.reliability import (
    activity,
    budget,
    declared,
    findings,
    incidents,
    latency,
    other_judges,
    success,
)
from afaudit.audits.reliability.caveats import Caveats
from afaudit.audits.result import AuditResult, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database, query

SOURCES = (
    "sessions",
    "participants",
    "interactions",
    "messages",
    "steps",
    "agent_work",
    "messaging_sessions",
    "fallback_log",
)


def is_loaded(database: Database, scope: Scope) -> bool:
    return scope.has_traces or "sessions" in scope.synced


def audit(database: Database, scope: Scope) -> AuditResult:
    def table(name: str) -> pl.DataFrame:
        return database.frame(
            query(f"audits/reliability/{name}"),
            zone=scope.zone.key,
            provisional_since=scope.provisional_since,
            include_text=scope.options.include_text,
        )

    scope.apply(database)
    loaded = database.row(query("audits/reliability/prepare"))
    found = incidents.search(database, scope)
    tables = {
        name: table(name)
        for name in (
            *("outcomes", "outcomes_by_agent", "outcome_reasons", "failing_topics"),
            *("failing_actions", "contradicted", "unanswered", "latency", "daily", "breakdown"),
            *("salesforce_scores", "test_results"),
        )
    }
    failed, sessions = table("failed_conversations"), table("activity")
    # Failure modes say how much of each fell outside the incidents.
    tables = {"incidents": found(), "failure_modes": table("failure_modes")} | tables
    if not scope.options.include_text:
        tables["failure_modes"] = tables["failure_modes"].drop("example_error")
    agents = set(sessions["agent"].unique())
    traffic = activity.Traffic(sessions, unsynced(scope, SOURCES), scope)
    tables |= {
        "daily": success.with_rates(tables["daily"]),
        "breakdown": success.with_rates(tables["breakdown"]),
        "silences": traffic.silences,
        "holes": traffic.holes,
        "declared": declared.windows(scope, agents),
        "burn_alerts": budget.alerts(traffic, failed, scope),
    }
    counts = success.count_conversations(tables["outcomes"], traffic, scope)
    tables["error_budgets"] = budget.budgets(counts, failed, scope)
    indicators = (
        *success.indicators(counts, tables["breakdown"], loaded["strays"], scope),
        *incidents.indicators(counts, tables["incidents"], traffic, scope),
        *declared.indicators(database, tables["declared"], tables["incidents"], traffic, scope),
        *latency.indicators(counts, tables["latency"], scope),
        *budget.indicators(tables["error_budgets"]),
        *other_judges.indicators(tables["salesforce_scores"], tables["test_results"], scope),
    )
    caveats = Caveats(
        scope,
        loaded,
        table("blind_spots"),
        traffic.holes,
        table("unknown_names"),
        table("clock_offset"),
    )
    indicators = tuple(map(caveats.weigh, indicators))
    result = AuditResult(
        name="reliability",
        scope=scope,
        verdict=worst(indicator.verdict for indicator in indicators),
        indicators=indicators,
        findings=by_severity(findings.find(indicators, tables, scope)),
        tables=tables,
        notes=(*caveats.notes(counts), *declared.notes(scope, agents)),
        unseen_tables=frozenset(
            name for name in ("salesforce_scores", "test_results") if tables[name].is_empty()
        ),
    )
    return mind_freshness(result, SOURCES)
