"""A second opinion on each claim, from an NLI model or from a team's own judge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from afaudit.errors import BadSetting
from afaudit.grounding import reasons
from afaudit.grounding.case import Assessment, Case, Claim
from afaudit.grounding.detector import THRESHOLD
from afaudit.grounding.model import logit, sigmoid
from afaudit.grounding.nli import NliScorer

__all__ = ["NliScorer", "Scorer", "stack"]


class Scorer(Protocol):
    @property
    def name(self) -> str:
        """The name stored with each score. Changing it rescores responses."""

    def score(self, case: Case, claims: Sequence[Claim]) -> Sequence[float]:
        """For each claim, the chance from 0 to 1 that the case's sources do not support it."""


def _opinions(scorer: Scorer, case: Case, claims: Sequence[Claim]) -> list[float]:
    given = scorer.score(case, claims)
    try:
        opinions = [float(opinion) for opinion in given]
    except TypeError, ValueError:
        opinions = []
    if len(opinions) != len(claims) or not all(0 <= opinion <= 1 for opinion in opinions):
        raise BadSetting(
            f"The scorer {scorer.name!r} must give one number from 0 to 1 for each claim."
        )
    return opinions


def _weighed(claim: Claim, opinion: float) -> Claim:
    """Multiply the claim's odds by the scorer's, so that 0.5 changes nothing."""
    risk = round(sigmoid(logit(claim.risk) + logit(opinion)), 6)
    reason = (claim.reason or reasons.SCORER) if risk >= THRESHOLD else None
    return replace(claim, risk=risk, reason=reason)


def _stacked(case: Case, assessment: Assessment, scorer: Scorer) -> Assessment:
    # No opinion can put a missing amount into the sources, so firm failures are not asked about.
    asked = [claim for claim in assessment.claims if not claim.is_firm]
    if not asked:
        return assessment
    weighed = map(_weighed, asked, _opinions(scorer, case, asked), strict=True)
    claims = tuple(claim if claim.is_firm else next(weighed) for claim in assessment.claims)
    risk = max(claim.risk for claim in claims)
    return replace(assessment, risk=risk, grounded=risk < THRESHOLD, claims=claims)


def stack(
    cases: Sequence[Case], assessments: Sequence[Assessment], scorer: Scorer
) -> list[Assessment]:
    """Combine the detector's assessments with the scorer's opinions."""
    return [_stacked(*pair, scorer) for pair in zip(cases, assessments, strict=True)]
