"""How long users waited for the first reply."""

from collections.abc import Iterator

from afaudit.audits.core import Figure, Inquiry
from afaudit.audits.reliability import measures
from afaudit.audits.reliability.success import Counts

PERCENTILES = {
    "p50_seconds": measures.REPLY_LATENCY_P50_SECONDS,
    "p95_seconds": measures.REPLY_LATENCY_P95_SECONDS,
    "p99_seconds": measures.REPLY_LATENCY_P99_SECONDS,
}


def figures(inquiry: Inquiry, counts: Counts) -> Iterator[Figure]:
    by_agent = inquiry.tables["latency"].rows_by_key("agent", named=True, unique=True)
    for agent in counts:
        row, targets = by_agent.get(agent, {}), inquiry.scope.settings.targets(agent)
        turns = row.get("replies", 0) + row.get("unanswered", 0)
        p50, p95, p99 = (
            measure.of(
                row.get(column),
                None,
                turns,
                agent=agent,
                note="no reply" if turns and row[column] is None else None,
            )
            for column, measure in PERCENTILES.items()
        )
        if target := targets.latency_p95_target_seconds:
            p95 = p95.against(target)
            if 0 < turns < targets.min_conversations:
                p95 = p95.unsettled(f"fewer than {targets.min_conversations:,} to go on")
            elif turns and p95.value is None:
                p95 = p95.settled(False)
            elif p95.is_met:
                slow = inquiry.row("slow_share", agent=agent, target=target)["share"]
                p95 = p95.doubted("turns with no reply yet could undo a pass", slow > 0.05)
        yield from (p50, p95, p99)
