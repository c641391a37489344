"""The shape of every audit: a declaration, whose parts yield figures, findings and notes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import polars as pl

from afaudit.audits.core.coverage import Gap, coverage_of, explain
from afaudit.audits.core.figures import NOT_MONITORED, Figure, Measure
from afaudit.audits.core.result import (
    AuditResult,
    Finding,
    Indicator,
    PartResult,
    by_severity,
    worst,
)
from afaudit.audits.core.scope import Scope
from afaudit.audits.core.verdicts import judge
from afaudit.database import Database, Row, query
from afaudit.settings.fields import Section
from afaudit.tables import TABLES

# A string is a note, on what limits the figures.
type Outputs = Iterator[Figure | Finding | str]


class Column(NamedTuple):
    """How a column of a table reads, where its name and type do not say."""

    heading: str | None = None
    unit: Callable[[float], str] | None = None
    if_empty: str = "–"
    # It is in the frame and the JSON, but means little to a reader.
    is_hidden: bool = False
    # Its values are our own codes, such as `llm_unavailable`.
    is_code: bool = False


HIDDEN = Column(is_hidden=True)


def headed(unit: Callable[[float], str] | None = None, /, **headings: str) -> dict[str, Column]:
    return {name: Column(heading, unit) for name, heading in headings.items()}


def in_unit(unit: Callable[[float], str], *names: str) -> dict[str, Column]:
    return dict.fromkeys(names, Column(unit=unit))


class Inquiry[Settings: Section = Any]:
    """Runs one audit's queries over one scope. They can bind any key of the audit's settings."""

    def __init__(self, audit: Audit, database: Database, scope: Scope) -> None:
        self.audit, self.database, self.scope = audit, database, scope
        self.settings: Settings = scope.settings.section(audit.name, audit.settings)
        self.tables: dict[str, pl.DataFrame] = {}
        # Tables that are empty for want of data.
        self.unseen: set[str] = set()

    def of(self, audit: Audit) -> Inquiry:
        """The same scope, for another audit's queries."""
        return Inquiry(audit, self.database, self.scope)

    def bound(self, **values: object) -> Row:
        """The values to run a query with, now. It also puts the store in this scope."""
        scope = self.scope
        scope.apply(self.database)
        common = {"zone": scope.zone.key, "include_text": scope.options.include_text}
        return self.settings.model_dump() | common | self.audit.values(self) | values

    def frame(self, name: str, /, **values: object) -> pl.DataFrame:
        script = query(f"audits/{self.audit.name}/{name}")
        return self.database.frame(script, **self.bound(**values))

    def row(self, name: str, /, **values: object) -> Row:
        """The query's only row, which is read once however many parts ask."""
        self.scope.apply(self.database)
        key = (self.audit.name, name, repr(values))
        return self.database.once(key, lambda: self.frame(name, **values).row(0, named=True))

    def table(self, name: str, /, **values: object) -> list[Row]:
        """The query's rows, which also become the result's table of that name."""
        self.tables[name] = self.frame(name, **values)
        return self.tables[name].to_dicts()

    def total(self, table: str, column: str) -> int:
        return int(self.tables[table][column].sum())

    def has(self, source: str) -> bool:
        """Whether a source has rows, or should have: a sync failed, or having none is news."""
        state = self.scope.synced.get(source)
        is_due = state is not None and (state.status != "ok" or TABLES[source].is_empty_when_well)
        return is_due or source in self.scope.loaded

    def loaded(self, *sources: str) -> list[str]:
        return [source for source in sources if source in self.scope.loaded]

    def gaps(self, figure: Figure) -> list[Gap]:
        scope = self.scope.moved(*figure.window) if figure.window else self.scope
        reads = (*figure.measure.reads, *figure.reads)
        return coverage_of(self.database, scope).gaps(reads, figure.measure.uses)


@dataclass(frozen=True)
class Part:
    name: str
    examine: Callable[[Inquiry], Outputs]
    # It is monitored if one of these is loaded, if `applies` says so, or if it finds a breach.
    sources: tuple[str, ...] = ()
    # How to get its data.
    remedy: str | None = None
    applies: Callable[[Inquiry], object] = lambda inquiry: False

    def is_loaded(self, inquiry: Inquiry) -> bool:
        return any(map(inquiry.has, self.sources)) or bool(self.applies(inquiry))


@dataclass(frozen=True)
class Audit:
    name: str
    parts: Sequence[Part]
    # The module whose constants are the audit's measures.
    measures: ModuleType
    # Its section of afaudit.toml.
    settings: type[Any] = Section
    # Of its tables, and of their columns.
    titles: Mapping[str, str] = frozendict()
    columns: Mapping[str, Column] = frozendict()
    # For a table that is shown worst first, the column to sort by. A leading minus reverses it.
    worst_first: Mapping[str, str] = frozendict()
    # A function, because the chart library is slow to import and `check` draws nothing.
    charts: Callable[[], Mapping[str, Any]] = dict
    # What its queries can bind besides its settings.
    values: Callable[[Inquiry], Row] = lambda inquiry: {}

    @property
    def measures_by_name(self) -> dict[str, Measure]:
        constants = vars(self.measures).values()
        return {measure.name: measure for measure in constants if isinstance(measure, Measure)}

    def is_loaded(self, database: Database, scope: Scope) -> bool:
        inquiry: Inquiry = Inquiry(self, database, scope)
        return any(part.is_loaded(inquiry) for part in self.parts)

    def run(self, database: Database, scope: Scope) -> AuditResult:
        inquiry: Inquiry = Inquiry(self, database, scope)
        indicators: list[Indicator] = []
        gaps: list[Gap] = []
        remarks: list[Finding | str] = []
        parts = []
        for part in self.parts:
            earlier_tables, outputs = set(inquiry.tables), list(part.examine(inquiry))
            figures = [output for output in outputs if isinstance(output, Figure)]
            is_monitored = part.is_loaded(inquiry) or any(figure.is_missed for figure in figures)
            if not is_monitored and part.remedy:
                inquiry.unseen |= inquiry.tables.keys() - earlier_tables
                outputs = [output for output in outputs if isinstance(output, Finding)]
                figures = [Figure(figures[0].measure, None, note=NOT_MONITORED).settled(None)]
            remarks += (output for output in outputs if not isinstance(output, Figure))
            found = [inquiry.gaps(figure) if is_monitored else [] for figure in figures]
            gaps += (gap for own in found for gap in own)
            indicators += (judged := list(map(judge, figures, found, strict=True)))
            verdicts = [indicator.verdict for indicator in judged if indicator.verdict]
            verdict = worst(verdicts) if verdicts else None
            remedy = part.remedy if verdict == "no_data" else None
            parts.append(PartResult(part.name, verdict, is_monitored, remedy))
        remarks = [*explain(gaps, scope), *remarks]
        remarks += (f"{part.name}: no data. {part.remedy}" for part in parts if part.remedy)
        remarks = list(dict.fromkeys(remarks))
        return AuditResult(
            self,
            scope,
            worst(part.verdict for part in parts if part.monitored),
            tuple(indicators),
            by_severity(remark for remark in remarks if isinstance(remark, Finding)),
            inquiry.tables,
            tuple(remark for remark in remarks if isinstance(remark, str)),
            parts=tuple(parts),
            unseen_tables=frozenset(inquiry.unseen),
        )
