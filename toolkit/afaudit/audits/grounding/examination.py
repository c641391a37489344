"""The grounding audit's figures and tables, and how many more labels a verdict needs."""

import polars as pl

from afaudit.audits.core import Inquiry, Outputs
from afaudit.audits.core.verdicts import judge
from afaudit.audits.grounding import findings, measures
from afaudit.audits.grounding.accuracy import Accuracy, assess_periods, outlook
from afaudit.database import query
from afaudit.stats.sampling import agreement
from afaudit.words import count


def examine(inquiry: Inquiry) -> Outputs:
    scope, tables, periods = inquiry.scope, inquiry.tables, _assess(inquiry)
    rows = [
        period.row(judge(period.figure, inquiry.gaps(period.figure)).verdict) for period in periods
    ]
    tables["accuracy"] = pl.DataFrame(rows, schema=Accuracy.SCHEMA, orient="row")
    for name in ("against_labels", "reasons", "origins", "wrong_sources", "riskiest", "daily"):
        inquiry.table(name)
    if not scope.options.include_text:
        tables["riskiest"] = tables["riskiest"].drop("claim")
    window = [period for period in periods if period.period == "window"]
    for accuracy in window:
        yield from accuracy.figures()
    if pairs := len(judged := inquiry.frame("label_pairs")):
        share, kappa = agreement(judged["first"].to_list(), judged["second"].to_list())
        yield measures.REVIEWER_AGREEMENT.of(
            share, round(share * pairs), pairs, agent=scope.options.agent
        )
        yield measures.REVIEWER_KAPPA.of(kappa, None, pairs, agent=scope.options.agent)
    yield from findings.find(window, tables, dict(inquiry.frame("suspect_conversations").rows()))
    state = inquiry.database.row(query("grounding/sample_state")) | inquiry.row("unscored")
    yield from findings.notes(state, window, scope)


def labels_wanted(inquiry: Inquiry) -> tuple[int | None, str]:
    """How many more labels a verdict is likely to take, as a number and in words."""
    whole, *agents = (period for period in _assess(inquiry) if period.period == "window")
    each = f" Each of the {count(len(agents), 'agent')} needs as many for a verdict of its own."
    return whole.labels_needed, outlook(whole) + (each if len(agents) > 1 else "")


def _assess(inquiry: Inquiry) -> list[Accuracy]:
    is_whole = not inquiry.row("unscored")["unscored_conversations"]
    return assess_periods(inquiry.frame("cells").to_dicts(), inquiry.scope, is_whole=is_whole)
