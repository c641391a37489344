"""How long users waited for the first reply."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from afaudit.audits.reliability.success import Counts
from afaudit.audits.result import Indicator, Verdict
from afaudit.audits.scope import Scope
from afaudit.settings.audits import Targets


def indicators(counts: Counts, latency: pl.DataFrame, scope: Scope) -> Iterator[Indicator]:
    by_agent = latency.rows_by_key("agent", named=True, unique=True)
    for agent in counts:
        row, targets = by_agent.get(agent, {}), scope.settings.targets(agent)
        for rank in ("p50", "p95", "p99"):
            indicator = Indicator(
                f"reply_latency_{rank}_seconds",
                agent,
                row.get(f"{rank}_seconds"),
                denominator=row.get("replies", 0),
            )
            if rank == "p95" and (target := targets.latency_p95_target_seconds):
                verdict = _verdict(indicator, target, targets)
                indicator = replace(indicator, target=target, verdict=verdict)
            yield indicator


def _verdict(p95: Indicator, target: float, targets: Targets) -> Verdict:
    if p95.value is None:
        return "no_data"
    if (p95.denominator or 0) < targets.min_conversations:
        return "inconclusive"
    return "pass" if p95.value <= target else "breach"
