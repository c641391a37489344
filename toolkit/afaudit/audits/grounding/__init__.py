"""Is what the agents say supported by what they had?"""

import polars as pl

from afaudit.audits.freshness import mind_freshness
from afaudit.audits.grounding import findings
from afaudit.audits.grounding.accuracy import ROLLING, Accuracy, assess_periods, outlook
from afaudit.audits.result import AuditResult, Indicator, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database, Row, query
from afaudit.stats.sampling import BAND_EDGES, agreement
from afaudit.words import count

SOURCES = ("sessions", "interactions", "messages", "steps")


def is_loaded(database: Database, scope: Scope) -> bool:
    return scope.has_messages


def audit(database: Database, scope: Scope) -> AuditResult:
    state, periods = _assess(database, scope)
    tables = {
        "accuracy": pl.DataFrame(
            [one.row() for one in periods], schema=Accuracy.SCHEMA, orient="row"
        )
    } | {
        name: database.frame(
            query(f"audits/grounding/{name}"),
            zone=scope.zone.key,
            include_text=scope.options.include_text,
        )
        for name in ("against_labels", "reasons", "origins", "wrong_sources", "riskiest", "daily")
    }
    if not scope.options.include_text:
        tables["riskiest"] = tables["riskiest"].drop("claim")
    window = [one for one in periods if one.period == "window"]
    indicators = [indicator for one in window for indicator in one.indicators()]
    if pairs := database.tuples(query("audits/grounding/label_pairs")):
        share, kappa = agreement(*zip(*pairs, strict=True))
        agent = scope.options.agent
        indicators += [
            Indicator("reviewer_agreement", agent, share, round(share * len(pairs)), len(pairs)),
            Indicator("reviewer_kappa", agent, kappa, denominator=len(pairs)),
        ]
    result = AuditResult(
        name="grounding",
        scope=scope,
        verdict=worst(indicator.verdict for indicator in indicators),
        indicators=tuple(indicators),
        findings=by_severity(findings.find(window, tables)),
        tables=tables,
        notes=tuple(findings.notes(state, window, scope)),
    )
    return mind_freshness(result, SOURCES)


def labels_wanted(database: Database, scope: Scope) -> tuple[int | None, str]:
    """How many more labels a verdict is likely to take, as a number and in words."""
    window = [one for one in _assess(database, scope)[1] if one.period == "window"]
    whole = window[0]
    each = f" Each of the {count(len(window) - 1, 'agent')} needs as many for a verdict of its own."
    return whole.labels_needed, outlook(whole) + each * (len(window) > 2)


def _assess(database: Database, scope: Scope) -> tuple[Row, list[Accuracy]]:
    scope.apply(database)
    state = database.row(query("grounding/sample_state"))
    state |= database.row(
        query("audits/grounding/prepare"),
        edges=list(BAND_EDGES),
        rolling_since=scope.until - ROLLING,
    )
    cells = database.rows(query("audits/grounding/cells"))
    return state, assess_periods(cells, scope, is_whole=not state["unscored_conversations"])
