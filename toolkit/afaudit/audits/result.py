"""What an audit returns. The notebook, HTML, JSON and exit code all come from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import polars as pl

from afaudit.audits.scope import Scope
from afaudit.database import Row

type Verdict = Literal["breach", "no_data", "inconclusive", "pass"]
type Severity = Literal["high", "medium", "low"]

VERDICTS: tuple[Verdict, ...] = ("breach", "no_data", "inconclusive", "pass")
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
# Findings. The tables have the rest.
MOST_OF_A_KIND = 5
MOMENT = pl.Datetime("us", "UTC")


def worst(verdicts: Iterable[Verdict | None]) -> Verdict:
    """The gravest of the verdicts. Having none is no pass."""
    found = set(verdicts)
    return next((verdict for verdict in VERDICTS if verdict in found), "no_data")


@dataclass(frozen=True)
class Indicator:
    """One figure. `agent` is None for the whole org, and there is no verdict without a target."""

    name: str
    agent: str | None
    value: float | None
    numerator: float | None = None
    denominator: float | None = None
    low: float | None = None
    high: float | None = None
    target: float | None = None
    verdict: Verdict | None = None
    topic: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Finding:
    severity: Severity
    title: str
    evidence: str
    remedy: str
    agent: str | None = None
    session_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class PartResult:
    """One that is not monitored is left out of the verdict, and says how to get its data."""

    name: str
    verdict: Verdict | None
    monitored: bool
    remedy: str | None = None


@dataclass(frozen=True, repr=False)
class AuditResult:
    name: str
    scope: Scope
    verdict: Verdict
    indicators: tuple[Indicator, ...] = ()
    findings: tuple[Finding, ...] = ()
    tables: Mapping[str, pl.DataFrame] = frozendict()
    # What limits these figures, in plain words.
    notes: tuple[str, ...] = ()
    # False when the source was never loaded and nobody asked for the audit.
    is_monitored: bool = True
    parts: tuple[PartResult, ...] = ()
    # Tables that are empty for want of data, and not because all is well.
    unseen_tables: frozenset[str] = frozenset()


def by_severity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def worst_few(rows: list[Row], column: str) -> list[Row]:
    """The rows with the most in this column, of those that have any."""
    ranked = sorted((row for row in rows if row[column]), key=lambda row: -row[column])
    return ranked[:MOST_OF_A_KIND]


def examples(row: Row) -> tuple[str, ...]:
    return tuple(row["example_sessions"])
