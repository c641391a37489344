"""The five headline figures, each against its target and the previous period."""

from dataclasses import dataclass, replace
from typing import Any

from afaudit.audits.overview.periods import Figures
from afaudit.audits.reliability.declared import SUFFIX
from afaudit.audits.result import Indicator, worst
from afaudit.present import measures
from afaudit.words import count

MOST_NAMED = 2


@dataclass(frozen=True)
class Tile:
    reading: measures.Reading
    previous: str
    # An arrow, if it moved.
    change: str


def tile(name: str, result: dict[str, Any], agent: str | None, previous: Figures) -> Tile:
    indicators = [Indicator(**one) for one in result["indicators"]]
    figure = _with_worst_verdict(name, [one for one in indicators if one.name == name], agent)
    undeclared = (
        f"{measures.read(one).value} without declared windows"
        for one in indicators
        if (one.name, one.agent) == (name + SUFFIX, agent)
    )
    figure = replace(figure, note="; ".join(filter(None, (figure.note, *undeclared))))
    if not result["monitored"]:
        figure = Indicator(name, agent, None, note="not monitored")
    reading, before = measures.read(figure), figure_in(previous, name, agent)
    was, change = measures.read(before).value, ""
    if before.value is not None and figure.value is not None and was != reading.value:
        change = "▲" if figure.value > before.value else "▼"
    return Tile(reading, was, change)


def figure_in(figures: Figures, name: str, agent: str | None) -> Indicator:
    return figures.get((name, agent)) or figures.get((name, None)) or Indicator(name, agent, None)


def _with_worst_verdict(name: str, own: list[Indicator], agent: str | None) -> Indicator:
    """The org's figure, with the verdict of its worst agent, whom a good average must not hide."""
    whole = figure_in({(name, one.agent): one for one in own}, name, agent)
    judged = [one for one in own if one.verdict]
    if own and not judged:
        return whole
    verdict, targets = worst(one.verdict for one in judged), {one.target for one in judged}
    culprits = [
        one.agent for one in judged if one.agent and one is not whole and one.verdict == verdict
    ]
    if culprits and verdict not in ("pass", whole.verdict):
        who = (
            " and ".join(culprits) if len(culprits) <= MOST_NAMED else count(len(culprits), "agent")
        )
        whole = replace(whole, note=f"for {who}")
    return replace(whole, verdict=verdict, target=targets.pop() if len(targets) == 1 else None)
