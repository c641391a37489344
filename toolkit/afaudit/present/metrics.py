"""The indicators, verdicts and problems, in Prometheus's text format."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from afaudit.audits.core.result import SEVERITIES, VERDICTS, AuditResult
from afaudit.audits.core.scope import Scope
from afaudit.audits.problems.problem import Problem, State

LABELS = ("audit", "indicator", "agent", "topic")


def metrics(scope: Scope, results: Mapping[str, AuditResult], problems: Sequence[Problem]) -> str:
    """A figure that is not known has no sample. It is never written as zero."""
    registry = CollectorRegistry()

    def gauge(name: str, help_: str, *labels: str) -> Gauge:
        return Gauge(f"afaudit_{name}", help_, ("org", *labels), registry=registry)

    org = scope.org_name or scope.org_id or ""
    values = gauge("indicator_value", "An indicator, in the unit that its name gives.", *LABELS)
    targets = gauge("indicator_target", "The indicator's target.", *LABELS)
    verdicts = gauge(
        "indicator_verdict", "1 for the indicator's verdict, else 0.", *LABELS, "verdict"
    )
    audits = gauge("audit_verdict", "1 for the audit's verdict, else 0.", "audit", "verdict")
    for name, result in results.items():
        for verdict in VERDICTS if result.is_monitored else ():
            audits.labels(org, name, verdict).set(result.verdict == verdict)
        for own in result.indicators if result.is_monitored else ():
            labels = org, name, own.name, own.agent or "", own.topic or ""
            for metric, value in ((values, own.value), (targets, own.target)):
                if value is not None:
                    metric.labels(*labels).set(value)
            for verdict in VERDICTS if own.verdict else ():
                verdicts.labels(*labels, verdict).set(own.verdict == verdict)
    counts = Counter((problem.state, problem.severity) for problem in problems)
    listed = gauge("problems", "How many problems there are.", "state", "severity")
    for state in get_args(State.__value__):
        for severity in SEVERITIES[:2]:
            listed.labels(org, state, severity).set(counts[state, severity])
    if scope.newest_row_at:
        newest = gauge("newest_row_timestamp_seconds", "The time of the newest data.")
        newest.labels(org).set(scope.newest_row_at.timestamp())
    return generate_latest(registry).decode()
