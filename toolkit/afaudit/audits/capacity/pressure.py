"""How near a ceiling something came."""

from afaudit.audits.capacity.settings import Capacity
from afaudit.audits.core import Figure, Inquiry, Measure
from afaudit.audits.core.result import Severity


def use(
    inquiry: Inquiry[Capacity], measure: Measure, share: float | None, of: str | None = None
) -> Figure:
    """Reaching the target is already a breach."""
    target = inquiry.settings.breach_at
    return measure.of(share, target=target, topic=of).settled(
        None if share is None else share < target
    )


def severity(inquiry: Inquiry[Capacity], share: float) -> Severity | None:
    settings = inquiry.settings
    return (
        "high" if share >= settings.breach_at else "medium" if share >= settings.warn_at else None
    )
