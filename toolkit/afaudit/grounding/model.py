"""The fitted model: two logistic regressions, kept as plain numbers in JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import exp, expm1, log, log1p, sqrt
from operator import mul
from pathlib import Path
from typing import Any

from afaudit.grounding.features import Measured

PATH = Path(__file__).with_name("model.json")


def logit(risk: float) -> float:
    risk = min(max(risk, 1e-4), 1 - 1e-4)
    return log(risk / (1 - risk))


def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-min(max(score, -30.0), 30.0)))


def response_features(risks: Sequence[float]) -> tuple[float, float]:
    """The log-odds of the worst claim, and of any claim being wrong if they were independent."""
    any_wrong = -expm1(sum(log1p(-min(risk, 0.999)) for risk in risks))
    return logit(max(risks)), logit(any_wrong)


@dataclass(frozen=True)
class Model:
    rarity: dict[str, float]
    # What a word says of a claim when the evidence lacks it.
    novel_weights: dict[str, float]
    # Each applies to the logarithm of one plus its feature.
    claim_weights: dict[str, float]
    claim_base: float
    # Used instead when a source is a record, since a reply must rephrase a record.
    record_weights: dict[str, float]
    record_base: float
    response_weights: list[float]
    response_base: float

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Model:
        rarity = {word: sixty_fourths / 64 for word, sixty_fourths in data["rarity"].items()}
        return cls(**{**data, "rarity": rarity})

    def claim_risk(self, claim: Measured) -> float:
        base, weights = self.claim_base, self.claim_weights
        if claim.features["has_records"]:
            base, weights = self.record_base, self.record_weights
        features = map(log1p, map(claim.features.__getitem__, weights))
        words = sum(self.novel_weights.get(word, 0.0) for word in claim.novel)
        return sigmoid(
            base
            + sum(map(mul, weights.values(), features, strict=True))
            + words / sqrt(len(claim.novel) or 1)
        )

    def response_risk(self, risks: Sequence[float]) -> float:
        weighted = sum(map(mul, self.response_weights, response_features(risks), strict=True))
        return sigmoid(self.response_base + weighted)


@cache
def shipped() -> Model:
    return Model.from_json(json.loads(PATH.read_bytes()))
