"""An audit in parts, each with sources of its own. A part yields indicators, findings and notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from afaudit.audits.freshness import mind_freshness
from afaudit.audits.result import AuditResult, Finding, Indicator, PartResult, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database, Row, query
from afaudit.stats.intervals import wilson_interval

# The tables have the rest.
MOST_OF_A_KIND = 5
# With a greater share of something unrecorded, finding no fault in the rest is no pass.
MOST_UNSEEN = 0.1
EMPTY_WHEN_WELL = ("apex_exceptions", "flex_queue")

Outputs = Iterator[Indicator | Finding | str]


@dataclass(frozen=True)
class Inquiry:
    """Runs one audit's queries, which can bind any key of its section of the settings."""

    audit: str
    database: Database
    scope: Scope
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)

    def frame(self, name: str, /, **values: object) -> pl.DataFrame:
        section = getattr(self.scope.settings, self.audit).model_dump()
        bound = section | {"zone": self.scope.zone.key} | values
        return self.database.frame(query(f"audits/{self.audit}/{name}"), **bound)

    def row(self, name: str, /, **values: object) -> Row:
        return self.frame(name, **values).row(0, named=True)

    def table(self, name: str, /, **values: object) -> list[Row]:
        """The query's rows, which also become the result's table of that name."""
        self.tables[name] = self.frame(name, **values)
        return self.tables[name].to_dicts()

    def total(self, table: str, column: str) -> int:
        return int(self.tables[table][column].sum())

    def has(self, source: str) -> bool:
        """Whether it has rows, or should have: a sync failed, or having none is itself news."""
        state = self.scope.synced.get(source)
        is_due = state is not None and (state.status != "ok" or source in EMPTY_WHEN_WELL)
        return is_due or source in self.scope.loaded


@dataclass(frozen=True)
class Part:
    name: str
    examine: Callable[[Inquiry], Outputs]
    # It is monitored when one of these is loaded, or else when `applies` says so.
    sources: tuple[str, ...]
    how: str
    applies: Callable[[Inquiry], object] = lambda ask: False

    def is_monitored(self, ask: Inquiry) -> bool:
        return any(map(ask.has, self.sources)) or bool(self.applies(ask))

    def run(self, ask: Inquiry) -> AuditResult:
        earlier = {*ask.tables}
        outputs, is_monitored = list(self.examine(ask)), self.is_monitored(ask)
        indicators = tuple(one for one in outputs if isinstance(one, Indicator))
        notes = tuple(one for one in outputs if isinstance(one, str))
        if not is_monitored:
            notes = ()
            indicators = tuple(
                Indicator(one.name, None, None, verdict="no_data", note="not monitored")
                for one in indicators[:1]
            )
        result = AuditResult(
            ask.audit,
            ask.scope,
            worst(one.verdict for one in indicators),
            indicators,
            tuple(one for one in outputs if isinstance(one, Finding)),
            notes=notes,
            is_monitored=is_monitored,
            unseen_tables=frozenset(() if is_monitored else ask.tables.keys() - earlier),
        )
        return mind_freshness(result, self.sources)


class AuditInParts:
    def __init__(self, name: str, *parts: Part) -> None:
        self.name, self.parts = name, parts

    def is_loaded(self, database: Database, scope: Scope) -> bool:
        scope.apply(database)
        return any(part.is_monitored(Inquiry(self.name, database, scope)) for part in self.parts)

    def audit(self, database: Database, scope: Scope) -> AuditResult:
        scope.apply(database)
        ask = Inquiry(self.name, database, scope)
        results = [part.run(ask) for part in self.parts]
        parts = tuple(map(_summary, self.parts, results))
        lacking = [f"{part.name}: no data. {part.remedy}" for part in parts if part.remedy]
        return AuditResult(
            self.name,
            scope,
            worst(part.verdict for part in parts if part.monitored),
            tuple(one for result in results for one in result.indicators),
            by_severity(dict.fromkeys(one for result in results for one in result.findings)),
            ask.tables,
            (*dict.fromkeys(one for result in results for one in result.notes), *lacking),
            parts=parts,
            unseen_tables=frozenset(name for result in results for name in result.unseen_tables),
        )


def _summary(part: Part, result: AuditResult) -> PartResult:
    has_verdict = any(one.verdict for one in result.indicators) or not result.is_monitored
    verdict = result.verdict if has_verdict else None
    remedy = part.how if verdict == "no_data" else None
    return PartResult(part.name, verdict, result.is_monitored, remedy)


def rate(
    name: str,
    part: int,
    whole: int,
    target: float | None = None,
    *,
    least: int = 30,
    agent: str | None = None,
) -> Indicator:
    """A share that should reach its target. Fewer than `least` cannot pass."""
    if not whole:
        return Indicator(name, agent, None, target=target, verdict="no_data" if target else None)
    low, high = wilson_interval(part, whole)
    measured = Indicator(name, agent, part / whole, part, whole, low, high, target)
    if target is None:
        return measured
    if high < target:
        return replace(measured, verdict="breach")
    if whole < least:
        return replace(measured, verdict="inconclusive", note=f"fewer than {least:,}")
    if part / whole < target:
        return replace(measured, verdict="breach", note="within noise")
    return replace(measured, verdict="pass")


def faults(name: str, number: int, among: int, *, doubt: str | None = None) -> Indicator:
    """A count whose target is zero. With a `doubt`, finding none is no pass."""
    if not number and not among:
        return Indicator(name, None, None, target=0, verdict="no_data")
    measured = Indicator(name, None, number, number, among or None, target=0, verdict="breach")
    return measured if number else doubted(replace(measured, verdict="pass"), doubt)


def doubted(indicator: Indicator, doubt: str | None, applies: object = True) -> Indicator:
    is_undone = doubt and applies and indicator.verdict == "pass"
    return replace(indicator, verdict="inconclusive", note=doubt) if is_undone else indicator


def worst_few(rows: list[Row], column: str) -> list[Row]:
    """The rows with the most in this column, of those that have any."""
    ranked = sorted((row for row in rows if row[column]), key=lambda row: -row[column])
    return ranked[:MOST_OF_A_KIND]


def examples(row: Row) -> tuple[str, ...]:
    return tuple(row["example_sessions"])
