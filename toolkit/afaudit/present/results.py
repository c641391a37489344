"""Audit results that can show themselves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from textwrap import fill
from typing import Any

import polars as pl

from afaudit.audits import Selection
from afaudit.audits.core.figures import NOT_MONITORED
from afaudit.audits.core.result import VERDICTS, AuditResult, Indicator, Verdict, distinct
from afaudit.audits.core.scope import Scope
from afaudit.errors import NotFound, suggest
from afaudit.present import headings, readings
from afaudit.present.html import RESULT_MIME, Fragment, render
from afaudit.present.plain import grid, printable
from afaudit.present.tables import in_words, table_html
from afaudit.present.transport import as_json, encode, for_example
from afaudit.serialise import to_json
lazy from afaudit.present.svg import draw

MAX_TABLE_ROWS = 20
MAX_FINDINGS, MAX_FOLDED_FINDINGS = 4, 50
MAX_FIGURES = 24


def _pick[Item](kind: str, name: str, choices: Mapping[str, Item]) -> Item:
    if name not in choices:
        raise NotFound(f"There is no {kind} named {name!r}. {suggest(name, choices)}")
    return choices[name]


def _is_telling(indicator: Indicator) -> bool:
    """A figure that is unknown is worth a place only if that has a bearing on the verdict."""
    is_known = indicator.value is not None or indicator.low is not None
    return is_known or (indicator.verdict is not None and indicator.note != NOT_MONITORED)


def _gravity(indicator: Indicator) -> tuple[int, float]:
    return (*VERDICTS, None).index(indicator.verdict), readings.margin(indicator)


class ShownIndicator(Indicator):
    def _repr_html_(self) -> str:
        html = render("figures.html", readings=[readings.read(self)], most=1)
        return Fragment(html, self.name)._repr_html_()


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(AuditResult):
    """One audit's verdict, indicators, findings and tables, with ways to look at each."""

    # Gives the conversations behind it.
    conversations: Callable[..., pl.DataFrame]

    @classmethod
    def of(cls, result: AuditResult, conversations: Callable[..., pl.DataFrame]) -> Result:
        shown = tuple(ShownIndicator(**vars(own)) for own in result.indicators)
        return cls(**vars(replace(result, indicators=shown)), conversations=conversations)

    def indicator(self, name: str, agent: str | None = None) -> Indicator:
        """For one agent; by default for the whole org, or for the agent that was audited."""
        _pick("indicator", name, {item.name: item for item in self.indicators})
        by_agent = {item.agent or "": item for item in self.indicators if item.name == name}
        return _pick(
            "agent", agent or ("" if "" in by_agent else self.scope.options.agent or ""), by_agent
        )

    def summary(self) -> Fragment:
        """The verdict and the headline figures, overall and by agent."""
        by_agent: dict[str | None, list[readings.Reading]] = {}
        headlines = list(filter(_is_telling, readings.headlines(self)))
        # The gravest agent first, since a long table is cut.
        for indicator in sorted(headlines, key=_gravity):
            by_agent[indicator.agent] = []
        for indicator in headlines:
            by_agent[indicator.agent].append(readings.read(indicator))
        agents = [agent for agent in by_agent if agent]
        tiles = (by_agent.pop(agents[0]) if len(agents) == 1 else []) + by_agent.pop(None, [])
        html = render(
            "summary.html",
            result=self,
            reason=readings.reason(self),
            window=headings.window(self.scope),
            warnings=headings.warnings(self.scope),
            tiles=tiles,
            by_agent=list(by_agent.items()),
            most=MAX_TABLE_ROWS,
            columns=list(
                dict.fromkeys(
                    readings.read(own).label for own in headlines if own.agent in by_agent
                )
            ),
        )
        return Fragment(html, self._headline(), {RESULT_MIME: encode(self)})

    def advice(self) -> Fragment:
        """The findings, gravest first, each with its evidence and what to change."""
        html = render("findings.html", result=self, shown=MAX_FINDINGS, most=MAX_FOLDED_FINDINGS)
        return Fragment(html, f"{len(self.findings)} findings")

    def figures(self, *names: str) -> Fragment:
        """The named indicators, or all of them, with their intervals."""
        for name in names:
            _pick("indicator", name, self.audit.measures_by_name)
        shown = [
            readings.read(item)
            for item in distinct(self.indicators)
            if _is_telling(item) and (item.name in names or not names)
        ]
        html = render("figures.html", readings=shown, most=MAX_FIGURES)
        return Fragment(html, f"{len(shown)} indicators")

    def table(self, name: str, *, hide: Sequence[str] = (), rows: int = MAX_TABLE_ROWS) -> Fragment:
        """One of `tables`, formatted for reading and cut to its first rows."""
        frame = _pick("table", name, self.tables)
        for column in hide:
            _pick("column", column, frame.schema)
        has_data = any(item.value is not None for item in self.indicators)
        has_data &= name not in self.unseen_tables
        title, if_empty = (
            self.audit.titles.get(name, in_words(name)),
            "none" if has_data else "not loaded",
        )
        if order := self.audit.worst_first.get(
            name, "started_at" in frame.columns and "-started_at"
        ):
            frame = frame.sort(
                order.lstrip("-"), descending=order[0] == "-", nulls_last=True, maintain_order=True
            )
        hidden = (name for name, column in self.audit.columns.items() if column.is_hidden)
        html = table_html(
            title,
            frame.drop(*hide, *hidden, strict=False),
            self.scope.zone,
            rows,
            self.audit.columns,
            if_empty=if_empty,
        )
        return Fragment(html, f"table {name}, {len(frame)} rows")

    def chart(self, name: str) -> Fragment:
        """A chart as SVG, which needs no script."""
        drawing = _pick("chart", name, self.audit.charts())
        return Fragment(draw(lambda: drawing(self)), f"chart {name}")

    def to_dict(self) -> dict[str, Any]:
        return as_json(self)

    def __repr__(self) -> str:
        if not self.is_monitored:
            return f"{self._headline()}; `afaudit check {self.name}` says what it needs"
        shown = sorted(map(readings.read, readings.headlines(self)), key=attrgetter("label"))
        parts = [
            self._headline(),
            grid(
                ("Indicator", "Agent", "Value", "Based on", "Target", "Verdict", ""),
                [(r.label, r.agent, r.value, r.basis, r.target, r.verdict, r.note) for r in shown],
            ),
        ]
        for finding in self.findings[:MAX_FINDINGS]:
            lines = (finding.evidence + for_example(finding.session_ids[:1]), finding.remedy)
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


def _paragraph(text: str, indent: str) -> str:
    return fill(text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)


def document(scope: Scope, verdict: Verdict, results: Mapping[str, AuditResult]) -> dict[str, Any]:
    return {
        "since": scope.since,
        "until": scope.until,
        "verdict": verdict,
        "simulated": scope.is_simulated,
        "newest_at": scope.newest_row_at,
        "provisional_since": scope.provisional_since,
        "audits": {name: as_json(result) for name, result in results.items()},
    }


@dataclass(frozen=True, repr=False)
class Results(Mapping[str, Result]):
    """The audits of one run, by name."""

    scope: Scope
    selection: Selection
    audits: Mapping[str, Result]

    @property
    def verdict(self) -> Verdict:
        return self.selection.verdict(self)

    def exit_code(self, *, strict: bool = False) -> int:
        return self.selection.exit_code(self, strict=strict)

    def to_json(self) -> str:
        return to_json(document(self.scope, self.verdict, self))

    def __getitem__(self, name: str) -> Result:
        return self.audits[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.audits)

    def __len__(self) -> int:
        return len(self.audits)

    def __repr__(self) -> str:
        top = "\n".join([f"Window: {headings.window(self.scope)}", *headings.warnings(self.scope)])
        return "\n\n".join([top, *map(repr, self.values()), f"Verdict: {self.verdict}"])

    def _repr_html_(self) -> str:
        return "".join(result._repr_html_() for result in self.values())
