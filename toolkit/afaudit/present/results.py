"""Audit results that can show themselves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from textwrap import fill
from typing import Any

import polars as pl

from afaudit.audits import Selection
from afaudit.audits.result import VERDICTS, AuditResult, Indicator, Verdict, worst
from afaudit.audits.scope import Scope
from afaudit.errors import NotFound, suggest
from afaudit.present import labels, measures
from afaudit.present.html import RESULT_MIME, Fragment, render
from afaudit.present.plain import grid, jsonable, printable, to_json
from afaudit.present.tables import table_html
lazy from afaudit.present.charts import CHARTS, draw

MAX_TABLE_ROWS = 20
MAX_FINDINGS, MAX_FOLDED_FINDINGS = 4, 50
MAX_FIGURES = 24


def _pick[Item](kind: str, name: str, choices: Mapping[str, Item]) -> Item:
    if name not in choices:
        raise NotFound(f"There is no {kind} named {name!r}. {suggest(name, choices)}")
    return choices[name]


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(AuditResult):
    """One audit's verdict, indicators, findings and tables, with ways to look at each."""

    # The store's own call, set to this result's window, agent and traffic.
    conversations: Callable[..., pl.DataFrame]

    def indicator(self, name: str, agent: str | None = None) -> Indicator:
        """For one agent; by default for the whole org, or for the agent that was audited."""
        _pick("indicator", name, {one.name: one for one in self.indicators})
        by_agent = {one.agent or "": one for one in self.indicators if one.name == name}
        return _pick(
            "agent", agent or ("" if "" in by_agent else self.scope.options.agent or ""), by_agent
        )

    def summary(self) -> Fragment:
        """The verdict and the headline figures, overall and by agent."""
        by_agent: dict[str | None, list[measures.Reading]] = {}
        for indicator in measures.headlines(self):
            by_agent.setdefault(indicator.agent, []).append(measures.read(indicator))
        tiles = by_agent.pop(self.scope.options.agent, []) + by_agent.pop(None, [])
        html = render(
            "summary.html",
            result=self,
            verdicts=labels.VERDICTS,
            window=labels.window(self.scope),
            warnings=labels.warnings(self.scope),
            tiles=tiles,
            # The gravest first, since a long table is cut.
            by_agent=sorted(
                by_agent.items(),
                key=lambda pair: VERDICTS.index(worst(["pass", *(one.verdict for one in pair[1])])),
            ),
            most=MAX_TABLE_ROWS,
            columns=list(dict.fromkeys(one.label for own in by_agent.values() for one in own)),
        )
        return Fragment(html, self._headline(), {RESULT_MIME: self.to_dict()})

    def advice(self) -> Fragment:
        """The findings, gravest first, each with its evidence and what to change."""
        html = render("findings.html", result=self, shown=MAX_FINDINGS, most=MAX_FOLDED_FINDINGS)
        return Fragment(html, f"{len(self.findings)} findings")

    def figures(self, *names: str) -> Fragment:
        """The named indicators, or all of them, with their intervals."""
        for name in names:
            _pick("indicator", name, measures.MEASURES)
        readings = [measures.read(one) for one in self.indicators if one.name in names or not names]
        html = render("figures.html", readings=readings, most=MAX_FIGURES, verdicts=labels.VERDICTS)
        return Fragment(html, f"{len(readings)} indicators")

    def table(self, name: str, *, hide: Sequence[str] = (), rows: int = MAX_TABLE_ROWS) -> Fragment:
        """One of `tables`, formatted for reading and cut to its first rows."""
        frame = _pick("table", name, self.tables)
        for column in hide:
            _pick("column", column, frame.schema)
        has_data = any(one.value is not None for one in self.indicators)
        has_data &= name not in self.unseen_tables
        html = table_html(name, frame.drop(hide), self.scope.zone, rows, has_data=has_data)
        return Fragment(html, f"table {name}, {len(frame)} rows")

    def chart(self, name: str) -> Fragment:
        """A chart as inline SVG, which needs no script."""
        drawing = _pick("chart", name, CHARTS[self.name])
        return Fragment(draw(lambda: drawing(self)), f"chart {name}")

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    def __repr__(self) -> str:
        if not self.is_monitored:
            return f"{self._headline()}; `afaudit check {self.name}` says what it needs"
        readings = sorted(map(measures.read, measures.headlines(self)), key=lambda one: one.label)
        parts = [
            self._headline(),
            grid(
                ("Indicator", "Agent", "Value", "Based on", "Target", "Verdict", ""),
                [
                    (r.label, r.agent, r.value, r.basis, r.target, r.verdict, r.note)
                    for r in readings
                ],
            ),
        ]
        for finding in self.findings[:MAX_FINDINGS]:
            lines = (finding.evidence + _examples(finding.session_ids[:1]), finding.remedy)
            details = "\n".join(_paragraph(line, "    ") for line in lines)
            parts.append(f"[{finding.severity}] {finding.title}\n{details}")
        if (more := len(self.findings) - MAX_FINDINGS) > 0:
            parts.append(f"{more} more findings are in the report and in --json.")
        parts.append("\n".join(_paragraph(f"Note: {note}", "") for note in self.notes))
        return printable("\n\n".join(filter(None, parts)))

    def _repr_html_(self) -> str:
        return Fragment(self.summary().html + self.advice().html, self.name)._repr_html_()

    def _headline(self) -> str:
        return f"{self.name}: {self.verdict if self.is_monitored else 'not monitored'}"


def as_json(result: AuditResult) -> dict[str, Any]:
    findings = [
        asdict(finding) | {"evidence": finding.evidence + _examples(finding.session_ids)}
        for finding in result.findings
    ]
    whole = {
        "verdict": result.verdict,
        "monitored": result.is_monitored,
        "indicators": [asdict(indicator) for indicator in result.indicators],
        "findings": findings,
        "notes": result.notes,
        "parts": [asdict(part) for part in result.parts],
        "tables": {name: table.to_dicts() for name, table in result.tables.items()},
    }
    return dict(jsonable(whole))


def _examples(session_ids: tuple[str, ...]) -> str:
    return f" For example: {', '.join(session_ids)}" if session_ids else ""


def _paragraph(text: str, indent: str) -> str:
    return fill(text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def document(scope: Scope, verdict: Verdict, audits: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "since": scope.since,
        "until": scope.until,
        "verdict": verdict,
        "simulated": scope.is_simulated,
        "newest_at": scope.newest_row_at,
        "provisional_since": scope.provisional_since,
        "audits": audits,
    }


@dataclass(frozen=True, repr=False)
class Results(Mapping[str, Result]):
    """The audits of one run, by name."""

    scope: Scope
    selection: Selection
    audits: Mapping[str, Result]

    @property
    def verdict(self) -> Verdict:
        return self.selection.verdict({name: result.verdict for name, result in self.items()})

    def exit_code(self, *, strict: bool = False) -> int:
        verdicts = {name: result.verdict for name, result in self.items()}
        return self.selection.exit_code(verdicts, strict=strict)

    def to_json(self) -> str:
        audits = {name: result.to_dict() for name, result in self.items()}
        return to_json(document(self.scope, self.verdict, audits))

    def __getitem__(self, name: str) -> Result:
        return self.audits[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.audits)

    def __len__(self) -> int:
        return len(self.audits)

    def __repr__(self) -> str:
        top = "\n".join([f"Window: {labels.window(self.scope)}", *labels.warnings(self.scope)])
        return "\n\n".join([top, *map(repr, self.values()), f"Verdict: {self.verdict}"])

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self.values())
