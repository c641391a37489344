"""Allocates labels among agents and risk bands, and recalibrates from them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from math import sqrt

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import minimize
lazy from scipy.special import logit

BAND_EDGES = (0.15, 0.4, 0.75)
# However sure the detector is of a band, it gets at least this share of the densest sampling.
# A detector can be wrong, and the bounds are only as tight as the thinnest band allows.
LEAST_DENSITY = 0.55


@dataclass(frozen=True)
class Cell:
    """One agent's responses in one band of risk."""

    agent: str
    size: int
    mean_risk: float
    already_drawn: int = 0


def allocate(cells: Sequence[Cell], labels: int) -> list[int]:
    """Allocate new labels: one to every cell, then towards the ideal shares.

    Bands get Neyman's shares. Agents get shares by the square root of their traffic, so that a
    small one can reach a verdict too.
    """
    traffic: Counter[str] = Counter()
    for cell in cells:
        traffic[cell.agent] += cell.size
    ideal = [
        cell.size
        * max(2 * sqrt(cell.mean_risk * (1 - cell.mean_risk)), LEAST_DENSITY)
        / sqrt(traffic[cell.agent])
        for cell in cells
    ]
    counts = [cell.already_drawn for cell in cells]
    has_room = [at for at, cell in enumerate(cells) if counts[at] < cell.size]
    queue = [(counts[at] / ideal[at], -ideal[at], at) for at in has_room]
    heapify(queue)
    for _ in range(min(labels, sum(cell.size - cell.already_drawn for cell in cells))):
        *_, at = heappop(queue)
        counts[at] += 1
        if counts[at] < cells[at].size:
            heappush(queue, (counts[at] / ideal[at], -ideal[at], at))
    return [count - cell.already_drawn for count, cell in zip(counts, cells, strict=True)]


def common_chance(chances: Mapping[float, int], labels: int) -> float:
    """Return the lowest inclusion probability in a cell after `labels` more draws.

    `chances` counts the responses by their chance of having been drawn so far.
    """
    ordered = sorted(chances)
    responses, expected = 0, float(labels)
    for chance, next_chance in zip(ordered, [*ordered[1:], 1.0], strict=True):
        responses += chances[chance]
        expected += chances[chance] * chance
        if expected / responses <= next_chance:
            return expected / responses
    return 1.0


def recalibrate(risks: NDArray[np.float64], is_wrong: NDArray[np.bool_]) -> tuple[float, float]:
    """Platt's slope and intercept on the log odds, drawn towards 1 and 0 while labels are few."""
    odds = logit(np.clip(risks, 1e-4, 1 - 1e-4))

    def loss(line: NDArray[np.float64]) -> float:
        fitted = line[0] * odds + line[1]
        prior = 2 * (line[0] - 1) ** 2 + line[1] ** 2 / 4
        return float(np.sum(np.logaddexp(0, fitted) - is_wrong * fitted) + prior)

    # The slope stays positive, so that labels never reverse the detector's ranking.
    slope, intercept = minimize(loss, [1.0, 0.0], bounds=[(0.1, 5), (-10, 10)]).x
    return float(slope), float(intercept)


def agreement(first: Sequence[bool], second: Sequence[bool]) -> tuple[float, float | None]:
    """Return the raw agreement and Cohen's kappa, if both verdicts occur."""
    observed = float(np.mean(np.equal(first, second)))
    a, b = float(np.mean(first)), float(np.mean(second))
    by_chance = a * b + (1 - a) * (1 - b)
    return observed, (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
