"""Runs the reliability audit's queries, and gathers its figures, findings and notes."""

from afaudit.audits.core import Inquiry, Outputs
from afaudit.audits.reliability import (
    budget,
    declared,
    findings,
    handoffs,
    incidents,
    latency,
    measures,
    other_judges,
    outages,
    success,
)
from afaudit.audits.reliability.activity import Traffic
from afaudit.audits.reliability.caveats import Caveats


def examine(inquiry: Inquiry) -> Outputs:
    scope, tables = inquiry.scope, inquiry.tables
    found, state = incidents.search(inquiry), inquiry.row("state")
    for name in (
        *("outcomes", "outcomes_by_agent", "outcome_reasons", "failing_topics", "failing_actions"),
        *(
            "contradicted",
            "unhelped",
            "unanswered",
            "latency",
            "daily",
            "breakdown",
            "salesforce_scores",
            "test_results",
        ),
    ):
        tables[name] = inquiry.frame(name, provisional_since=scope.provisional_since)
    inquiry.unseen |= {"salesforce_scores", "test_results"}
    failed, sessions = inquiry.frame("failed_conversations"), inquiry.frame("activity")
    agents = set(sessions["agent"].unique())
    traffic = Traffic(sessions, inquiry.gaps(measures.CONVERSATION_SUCCESS.of(None)), scope)
    counts = success.count_conversations(tables["outcomes"], traffic, scope)
    tables["incidents"] = found()
    modes = inquiry.frame(
        "failure_modes", spans=tables["incidents"][incidents.SPANS.names()].to_dicts()
    )
    stretches = outages.search(inquiry, tables["incidents"])
    tables |= {
        "failure_modes": modes if scope.options.include_text else modes.drop("example_error"),
        "daily": success.with_rates(tables["daily"]),
        "breakdown": success.with_rates(tables["breakdown"]),
        "outages": stretches.drop("culprit", "incidents"),
        "handoff_outages": handoffs.outages(inquiry),
        "silences": traffic.silences,
        "holes": traffic.holes,
        "declared": declared.windows(scope, agents),
        "burn_alerts": budget.alerts(traffic, failed, scope),
        "error_budgets": budget.budgets(counts, failed, scope),
    }
    figures = (
        *success.figures(counts, tables["breakdown"], state["strays"], scope),
        *success.unhelped(tables["unhelped"], scope),
        *incidents.figures(counts, tables["incidents"], traffic, scope),
        *declared.figures(inquiry, traffic),
        *latency.figures(inquiry, counts),
        *budget.figures(tables["error_budgets"]),
        *other_judges.figures(tables["salesforce_scores"], tables["test_results"], scope),
    )
    caveats = Caveats(
        scope, state, traffic, inquiry.frame("unknown_names"), inquiry.frame("clock_offset")
    )
    yield from map(caveats.weigh, figures)
    yield from findings.find(figures, tables | {"failed": failed, "outages": stretches}, scope)
    yield from handoffs.findings(tables["handoff_outages"], scope)
    yield from caveats.notes(counts)
    yield from declared.notes(scope, agents)
