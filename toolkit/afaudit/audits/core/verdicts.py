"""The one place where a figure gets its verdict. Nothing else can grant a pass."""

from collections.abc import Sequence
from dataclasses import replace

from afaudit.audits.core.coverage import Gap
from afaudit.audits.core.figures import Figure
from afaudit.audits.core.result import Indicator, Verdict


def judge(figure: Figure, gaps: Sequence[Gap]) -> Indicator:
    """`gaps` are those in the sources that the figure reads."""
    verdict, reason = _verdict(figure, gaps) if figure.is_judged else (None, None)
    return Indicator(**vars(replace(figure, note=reason or figure.note)), verdict=verdict)


def _verdict(figure: Figure, gaps: Sequence[Gap]) -> tuple[Verdict, str | None]:
    for gap in gaps:
        if gap.kind == "stale" or (gap.kind == "old" and not figure.is_missed):
            return "no_data", gap.reason
    if figure.is_missed:
        return "breach", None
    if figure.is_met is None:
        return "inconclusive" if figure.doubt else "no_data", figure.doubt
    for gap in gaps:
        if gap.reason:
            return "inconclusive", gap.reason
    return "pass", None
