"""The five headline figures, each against its target and the previous period."""

from dataclasses import dataclass, replace

from afaudit.audits.core import Measure
from afaudit.audits.core.result import AuditResult, Indicator, worst
from afaudit.audits.overview.periods import Figures
from afaudit.audits.reliability.measures import CONVERSATION_SUCCESS, UNHELPED_SUCCESSES
from afaudit.present import readings
from afaudit.words import count

MOST_NAMED = 2


@dataclass(frozen=True)
class Tile:
    reading: readings.Reading
    previous: str
    # How it moved, if it did.
    change: str
    caveat: str


def tile(measure: Measure, result: AuditResult, previous: Figures) -> Tile:
    agent = result.scope.options.agent
    figure = _with_worst_verdict(
        measure, [item for item in result.indicators if item.measure == measure], agent
    )
    undeclared = (
        f"{readings.read(item).value} without declared windows"
        for item in result.indicators
        if (item.name, item.agent) == (f"{measure.name}_undeclared", agent)
    )
    figure = replace(figure, note="; ".join(filter(None, (figure.note, *undeclared))))
    unhelped = (
        f"{item.numerator:,.0f} successes went unhelped"
        for item in result.indicators
        if measure is CONVERSATION_SUCCESS and item.measure is UNHELPED_SUCCESSES
        if item.agent == agent and item.numerator
    )
    if not result.is_monitored:
        figure = Indicator(measure, None, agent=agent, note="not monitored")
    reading, before = readings.read(figure), figure_in(previous, measure, agent)
    was, change = readings.read(before).value, ""
    if before.value is not None and figure.value is not None and was != reading.value:
        has_risen = figure.value > before.value
        way = "Better" if has_risen == measure.is_higher_better else "Worse"
        change = f"{'▲' if has_risen else '▼'} {way} than"
    return Tile(reading, was, change, next(unhelped, ""))


def figure_in(figures: Figures, measure: Measure, agent: str | None) -> Indicator:
    found = figures.get((measure.name, agent)) or figures.get((measure.name, None))
    return found or Indicator(measure, None, agent=agent)


def _with_worst_verdict(measure: Measure, own: list[Indicator], agent: str | None) -> Indicator:
    """The org's figure, with the verdict of its worst agent, whom a good average must not hide."""
    whole = figure_in({(item.name, item.agent): item for item in own}, measure, agent)
    judged = [item for item in own if item.verdict]
    if own and not judged:
        return whole
    verdict, targets = worst(item.verdict for item in judged), {item.target for item in judged}
    culprits = [
        item.agent
        for item in judged
        if item.agent and item is not whole and item.verdict == verdict
    ]
    if culprits and verdict not in ("pass", whole.verdict):
        who = (
            " and ".join(culprits) if len(culprits) <= MOST_NAMED else count(len(culprits), "agent")
        )
        whole = replace(whole, note=f"for {who}")
    return replace(whole, verdict=verdict, target=targets.pop() if len(targets) == 1 else None)
