"""An audit in parts, each with sources of its own. A part yields indicators, findings and notes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import polars as pl

from afaudit.audits.freshness import mind_freshness
from afaudit.audits.result import AuditResult, Finding, Indicator, PartResult, by_severity, worst
from afaudit.audits.scope import Scope
from afaudit.database import Database, Row, query

EMPTY_WHEN_WELL = ("apex_exceptions", "flex_queue")

type Outputs = Iterator[Indicator | Finding | str]


@dataclass(frozen=True)
class Inquiry:
    """Runs one audit's queries, which can bind any key of its section of the settings."""

    audit: str
    database: Database
    scope: Scope
    tables: dict[str, pl.DataFrame] = field(default_factory=dict)
    _rows: dict[str, Row] = field(default_factory=dict, init=False)

    def run(self, name: str, /, **values: object) -> None:
        self.database.run(query(f"audits/{self.audit}/{name}"), **self._bound(values))

    def frame(self, name: str, /, **values: object) -> pl.DataFrame:
        return self.database.frame(query(f"audits/{self.audit}/{name}"), **self._bound(values))

    def row(self, name: str, /, **values: object) -> Row:
        """Several parts may ask for it, and it is read once."""
        if (key := f"{name} {values}") not in self._rows:
            self._rows[key] = self.frame(name, **values).row(0, named=True)
        return self._rows[key]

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

    def _bound(self, values: Row) -> Row:
        section: Row = getattr(self.scope.settings, self.audit).model_dump()
        return section | {"zone": self.scope.zone.key} | values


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
    """`prepare` makes the temporary tables that the parts' queries share."""

    def __init__(
        self,
        name: str,
        *parts: Part,
        prepare: Callable[[Inquiry], None] = lambda ask: ask.run("prepare"),
    ) -> None:
        self.name, self.parts, self.prepare = name, parts, prepare

    def is_loaded(self, database: Database, scope: Scope) -> bool:
        scope.apply(database)
        ask = Inquiry(self.name, database, scope)
        return any(part.is_monitored(ask) for part in self.parts)

    def audit(self, database: Database, scope: Scope) -> AuditResult:
        scope.apply(database)
        ask = Inquiry(self.name, database, scope)
        self.prepare(ask)
        results = [part.run(ask) for part in self.parts]
        parts = tuple(map(_summary, self.parts, results, strict=True))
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
