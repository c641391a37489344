"""Agents against the headline indicators, each with its own verdict and the period before."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from afaudit.audits.core.figures import NOT_MONITORED
from afaudit.audits.core.result import VERDICTS, AuditResult, Indicator, distinct
from afaudit.audits.overview.periods import MEASURES, Figures
from afaudit.present.readings import EVERYONE, UNKNOWN, Reading, read, with_verdict
from afaudit.words import count

COLUMNS = ("conversation_success", "grounding_accuracy", "mtbf_hours", "mttr_minutes")


@dataclass(frozen=True)
class Cell:
    reading: Reading
    # How it compares with the period before, if that has a figure.
    trend: str
    remarks: list[str]


@dataclass(frozen=True)
class Line:
    name: str
    # By indicator.
    cells: dict[str, Cell]
    # Every other target that it missed.
    misses: list[Cell]

    @property
    def verdicts(self) -> list[str | None]:
        return [cell.reading.verdict for cell in (*self.cells.values(), *self.misses)]


@dataclass(frozen=True)
class Scorecard:
    # The label of each indicator that has a column.
    columns: dict[str, str]
    # Worst first.
    agents: list[Line]
    everyone: Line | None
    # The misses that are no agent's.
    platform: list[Cell]


def scorecard(results: Mapping[str, AuditResult], previous: Figures) -> Scorecard:
    found = [
        own
        for result in results.values()
        if result.is_monitored
        for own in distinct(result.indicators)
        if own.note != NOT_MONITORED
    ]
    by_key = {(own.name, own.agent): own for own in found}
    other_misses = [own for own in with_verdict(found, "breach") if own.name not in COLUMNS]

    def line(agent: str | None) -> Line:
        cells = {
            name: _cell(by_key[name, agent], by_key, previous)
            for name in COLUMNS
            if (name, agent) in by_key
        }
        misses = [_cell(own, by_key, previous) for own in other_misses if own.agent == agent]
        return Line(agent or EVERYONE, cells, misses)

    agents = [line(agent) for agent in sorted({own.agent for own in found if own.agent})]
    whole, success = line(None), COLUMNS[0]

    if len(agents) == 1:
        agents = [replace(agents[0], cells=whole.cells | agents[0].cells)]

    def rank(own: Line) -> tuple[object, ...]:
        rate = by_key[success, own.name].value if (success, own.name) in by_key else None
        counts = (-own.verdicts.count(verdict) for verdict in VERDICTS[:2])
        return *counts, 1 if rate is None else rate

    is_shown = {
        name
        for own in (*agents, whole)
        for name, cell in own.cells.items()
        if cell.reading.value != UNKNOWN or cell.reading.verdict
    }
    return Scorecard(
        {name: MEASURES[name].label for name in COLUMNS if name in is_shown},
        sorted((own for own in agents if own.cells or own.misses), key=rank),
        Line(EVERYONE, whole.cells, []) if len(agents) != 1 and whole.cells else None,
        sorted(whole.misses, key=lambda cell: not cell.trend),
    )


def _cell(indicator: Indicator, by_key: Figures, previous: Figures) -> Cell:
    reading, agent = read(indicator), indicator.agent
    remarks = [reading.target and f"target {reading.target}", reading.note]
    if indicator.value is None and indicator.denominator == 0 and not reading.note:
        remarks.append(f"no {indicator.measure.noun}")
    if indicator.measure.is_weighted and indicator.value is not None:
        remarks.append("estimated")
    if undeclared := by_key.get((f"{indicator.name}_undeclared", agent)):
        remarks.append(f"{read(undeclared).value} without declared windows")
    unhelped = by_key.get(("unhelped_successes", agent))
    if indicator.name == COLUMNS[0] and unhelped and unhelped.numerator:
        remarks.append(f"{unhelped.numerator:,.0f} went unhelped")
    before = previous.get((indicator.name, agent))
    return Cell(reading, _trend(indicator, before) if before else "", list(filter(None, remarks)))


def _trend(now: Indicator, before: Indicator) -> str:
    was = read(before).value
    # With no incident there is only a lower bound, which cannot be set against an estimate.
    is_bound, was_bound = (own.value is None and own.low is not None for own in (now, before))
    if was_bound and (is_bound or now.value is not None):
        return "as before" if is_bound else f"▼ worse, had no {now.measure.noun} before"
    if is_bound and before.value is not None:
        return f"▲ better, had {count(before.denominator or 0, now.measure.noun)} before"
    if now.value is None or before.value is None:
        return "" if before.value is None else f"was {was}"
    if was == read(now).value:
        return "as before"
    has_risen = now.value > before.value
    way = "better" if has_risen == now.measure.is_higher_better else "worse"
    return f"{'▲' if has_risen else '▼'} {way}, was {was}"
