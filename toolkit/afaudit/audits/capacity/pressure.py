"""How near a ceiling something came."""

from afaudit.audits.parts import Inquiry
from afaudit.audits.result import Indicator, Severity, Verdict


def use(ask: Inquiry, name: str, share: float | None, of: str | None = None) -> Indicator:
    target = ask.scope.settings.capacity.breach_at
    if share is None:
        return Indicator(name, None, None, target=target, verdict="no_data")
    verdict: Verdict = "breach" if share >= target else "pass"
    return Indicator(name, None, share, target=target, verdict=verdict, topic=of)


def severity(ask: Inquiry, share: float) -> Severity | None:
    settings = ask.scope.settings.capacity
    return (
        "high" if share >= settings.breach_at else "medium" if share >= settings.warn_at else None
    )
