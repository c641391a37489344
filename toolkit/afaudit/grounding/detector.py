"""Judge whether responses are supported by their evidence. Offline and deterministic."""

from collections.abc import Sequence
from hashlib import sha256

from afaudit.grounding import model, reasons
from afaudit.grounding.case import Assessment, Case, Claim
from afaudit.grounding.features import Measured, Measurement, measure
from afaudit.grounding.reasons import REASONS

__all__ = ["REASONS", "THRESHOLD", "VERSION", "assess"]

# A response is grounded when its risk is below this. For a calibrated risk, F1 peaks at a
# threshold of half that F1.
THRESHOLD = 0.35
# The least risk of a claim that fails a check outright.
_FIRM_RISK = 0.9
# Without the model: the risk of a claim that passes the checks, and of one in some doubt.
_UNMODELLED_RISK, _DOUBTFUL_RISK = 0.1, 0.3
_LONGEST_EVIDENCE = 600
# These files cannot change the risk of a given case.
_NOT_RULES = ("evidence.py", "nli.py", "scorer.py")


def _version() -> str:
    digest = sha256()
    for path in (model.PATH, *sorted(model.PATH.parent.glob("*.py"))):
        if path.name not in _NOT_RULES:
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


VERSION = _version()


def _claim(case: Case, measured: Measured, risk: float) -> Claim:
    reason = None
    if risk >= THRESHOLD:
        faults = measured.findings.firm or measured.findings.faults
        reason = min(faults, key=REASONS.index, default=reasons.WORDING)
    text = case.response[measured.start : measured.end]
    evidence = measured.nearest[:_LONGEST_EVIDENCE]
    span, is_firm = (measured.start, measured.end), bool(measured.findings.firm)
    return Claim(text, *span, risk, reason, evidence, measured.source, is_firm)


def judge(case: Case, measurement: Measurement, fitted: model.Model) -> Assessment:
    """Score a measured case. It takes the model so that a new one can be validated."""
    claims = measurement.claims
    if not claims:
        return Assessment(0.0, True, (), measurement.is_english)
    if measurement.is_english:
        risks = [fitted.claim_risk(claim) for claim in claims]
        risk = fitted.response_risk(risks)
    else:
        risks = [_DOUBTFUL_RISK if c.findings.faults else _UNMODELLED_RISK for c in claims]
        risk = max(risks)
    # The worst claim carries the response's risk, so a flagged response always shows a reason.
    scale = risk / max(risks)
    risks = [claim_risk * scale for claim_risk in risks]
    risks = [
        round(_FIRM_RISK + (1 - _FIRM_RISK) * claim_risk if claim.findings.firm else claim_risk, 6)
        for claim, claim_risk in zip(claims, risks, strict=True)
    ]
    judged = tuple(_claim(case, *pair) for pair in zip(claims, risks, strict=True))
    return Assessment(max(risks), max(risks) < THRESHOLD, judged, measurement.is_english)


def assess(cases: Sequence[Case]) -> list[Assessment]:
    """Assess each case independently."""
    fitted = model.shipped()
    return [judge(case, measure(case, fitted.rarity), fitted) for case in cases]
