"""The fitted model: plain numbers in JSON, evaluated with numpy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from math import log, log1p
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from afaudit.grounding.features import Measured, Measurement

PATH = Path(__file__).with_name("model.json")
Floats = NDArray[np.float64]


def logit(risk: float) -> float:
    risk = min(max(risk, 1e-4), 1 - 1e-4)
    return log(risk / (1 - risk))


def sigmoid(score: float) -> float:
    return 1 / (1 + float(np.e ** -min(max(score, -30.0), 30.0)))


@dataclass(frozen=True)
class Forest:
    """Boosted trees, each padded to the same depth so that all are walked at once.

    A row is a tree. Node n has the children 2n + 1 and 2n + 2.
    """

    columns: NDArray[np.intp]
    cuts: Floats
    leaves: Floats
    base: float

    def scores(self, table: Floats) -> Floats:
        trees, splits = self.columns.shape
        first = np.arange(trees) * splits
        scores = np.empty(len(table))
        for start in range(0, len(table), 128):
            block = table[start : start + 128]
            rows = np.arange(len(block))[:, None] * table.shape[1]
            nodes = np.zeros((len(block), trees), dtype=np.intp)
            for _ in range(splits.bit_length()):
                at = first + nodes
                nodes = (
                    2 * nodes + 1 + (block.take(rows + self.columns.take(at)) > self.cuts.take(at))
                )
            leaves = self.leaves.take(np.arange(trees) * (splits + 1) + nodes - splits)
            scores[start : start + 128] = leaves.sum(axis=1)
        return scores + self.base


def term_features(terms: list[str], weights: dict[str, float]) -> tuple[float, float]:
    """How often claims with such words were unsupported: in all, and for the worst word."""
    found = [weights.get(term) or weights[term[0]] for term in terms]
    return sum(found) / (len(found) or 1) ** 0.5, max(found, default=0.0)


def response_features(risks: Sequence[float], whole: dict[str, float]) -> dict[str, float]:
    worst = logit(max(risks))
    any_wrong = logit(1 - float(np.e ** sum(log1p(-min(risk, 0.999)) for risk in risks)))
    return {
        "worst": worst,
        "any": any_wrong,
        "mean": logit(sum(risks) / len(risks)),
        "any_in_records": any_wrong * whole["has_records"],
        **whole,
    }


@dataclass(frozen=True)
class Model:
    rarity: dict[str, float]
    term_weights: dict[str, float]
    claim_features: list[str]
    forest: Forest
    response_weights: dict[str, float]
    response_base: float

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Model":
        forest = data["forest"]
        return cls(
            {word: sixty_fourths / 64 for word, sixty_fourths in data["rarity"].items()},
            data["term_weights"],
            data["claim_features"],
            Forest(
                np.array(forest["columns"], dtype=np.intp),
                np.array(forest["cuts"], dtype=np.float64),
                np.array(forest["leaves"], dtype=np.float64),
                forest["base"],
            ),
            data["response_weights"],
            data["response_base"],
        )

    def table(self, claims: Sequence[Measured]) -> Floats:
        pick = itemgetter(*self.claim_features)
        rows = [pick(c.features) + term_features(c.terms, self.term_weights) for c in claims]
        return np.array(rows, dtype=np.float64)

    def claim_risks(self, measurements: Sequence[Measurement]) -> list[list[float]]:
        claims = [claim for measurement in measurements for claim in measurement.claims]
        scores = self.forest.scores(self.table(claims)).tolist()
        bounds = accumulate((len(each.claims) for each in measurements), initial=0)
        return [list(map(sigmoid, scores[start:end])) for start, end in pairwise(bounds)]

    def response_risk(self, risks: Sequence[float], whole: dict[str, float]) -> float:
        features = response_features(risks, whole)
        weighted = sum(weight * features[name] for name, weight in self.response_weights.items())
        return sigmoid(self.response_base + weighted)


@cache
def shipped() -> Model:
    return Model.from_json(json.loads(PATH.read_bytes()))
