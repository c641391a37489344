"""What an audit returns. The notebook, HTML, JSON and exit code all come from it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from afaudit.audits.core.causes import Cause
from afaudit.audits.core.figures import Figure, Measure
from afaudit.audits.core.scope import Scope
from afaudit.database import Row
lazy from afaudit.audits.core.audit import Audit

type Verdict = Literal["breach", "no_data", "inconclusive", "pass"]
type Severity = Literal["high", "medium", "low"]

VERDICTS: tuple[Verdict, ...] = ("breach", "no_data", "inconclusive", "pass")
SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
# The most findings of one kind, and of a kind that makes problems. The tables have the rest.
MOST_OF_A_KIND, MOST_CAUSES = 5, 100
PUBLIC_FIELDS = (
    *("name", "agent", "value", "numerator", "denominator", "low", "high", "target"),
    *("verdict", "topic", "note"),
)
MOMENT = pl.Datetime("us", "UTC")


def worst(verdicts: Iterable[Verdict | None]) -> Verdict:
    """The gravest of the verdicts. Having none is no pass."""
    found = set(verdicts)
    return next((verdict for verdict in VERDICTS if verdict in found), "no_data")


@dataclass(frozen=True)
class Indicator(Figure):
    """A figure with its verdict. There is none without a target."""

    verdict: Verdict | None = field(default=None, kw_only=True)

    def to_dict(self) -> Row:
        return {key: getattr(self, key) for key in PUBLIC_FIELDS}

    @classmethod
    def from_dict(cls, measure: Measure, values: Row) -> Indicator:
        return cls(measure, **{key: values[key] for key in PUBLIC_FIELDS[1:]})


@dataclass(frozen=True)
class Finding:
    severity: Severity
    title: str
    evidence: str
    remedy: str
    agent: str | None = None
    session_ids: tuple[str, ...] = ()
    # Without one, it is advice and no problem.
    cause: Cause | None = field(default=None, kw_only=True, repr=False)


@dataclass(frozen=True)
class PartResult:
    """A part that is not monitored is left out of the verdict, and says how to get its data."""

    name: str
    verdict: Verdict | None
    monitored: bool
    remedy: str | None = None


@dataclass(frozen=True, repr=False)
class AuditResult:
    audit: Audit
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

    @property
    def name(self) -> str:
        return self.audit.name

    def rows(self, table: str) -> list[Row]:
        """The rows of a table. An audit that did not run has none."""
        return self.tables[table].to_dicts() if table in self.tables else []


def distinct(indicators: Iterable[Indicator]) -> list[Indicator]:
    """Without the org's figure where it only repeats that of its one agent."""
    found = list(indicators)
    agents = Counter(own.name for own in found if own.agent)
    repeated = {
        (own.name, own.value, own.denominator)
        for own in found
        if own.agent and agents[own.name] == 1
    }
    return [
        own for own in found if own.agent or (own.name, own.value, own.denominator) not in repeated
    ]


def by_severity(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def worst_few(rows: list[Row], column: str) -> list[Row]:
    """The rows with the most in this column, of those that have any."""
    ranked = sorted((row for row in rows if row[column]), key=lambda row: -row[column])
    return ranked[:MOST_CAUSES]


def examples(row: Row) -> tuple[str, ...]:
    return tuple(row["example_sessions"])
