"""The fallback chain, and handoffs to people at its end."""

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about
from afaudit.audits.core.result import examples, worst_few
from afaudit.audits.resilience import measures
from afaudit.audits.resilience.settings import Resilience
from afaudit.words import count, duration


def examine(inquiry: Inquiry[Resilience]) -> Outputs:
    settings, tiers = inquiry.settings, inquiry.table("tiers")
    exhausted, handoffs = inquiry.table("exhausted_chains"), inquiry.table("handoffs")
    served = inquiry.total("tiers", "served")
    chains = served + inquiry.total("exhausted_chains", "chains")
    success = measures.CHAIN_SUCCESS.rate(served, chains, settings.chain_success_target)
    yield success
    if logged := inquiry.total("handoffs", "logged"):
        yield measures.HANDOFFS_WITHOUT_CONTEXT.faults(
            inquiry.total("handoffs", "without_context"), logged
        )
    if tiers and not any(row["tier"] == "full agent" and row["served"] for row in tiers):
        yield "The log has no success of the full agent, so shares are of requests that fell back."
    for row in worst_few(exhausted, "chains"):
        yield Finding(
            "high" if success.is_missed else "medium",
            f"{row['agent']}'s fallback chain ran out {count(row['chains'], 'time')}",
            f"No tier served these requests. The last one tried was {row['last_tier']}.",
            "End the chain with a tier that cannot fail, such as opening a case for a callback.",
            row["agent"],
            examples(row),
            cause=Cause(
                "chain runs out",
                about(measures.CHAIN_SUCCESS),
                title="The fallback chain runs out, so nothing serves some requests",
                conversations=row["conversations"],
                events=row["chains"],
                last_at=row["last_at"],
            ),
        )
    for row in worst_few(handoffs, "without_context"):
        yield Finding(
            "medium",
            f"{count(row['without_context'], 'handoff')} of {row['agent']} lost their context",
            f"That is of {row['logged']:,}. The customer has to say it all again.",
            "Write a summary and the records in play to the work item before the transfer.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"lost context {row['agent']}",
                about(measures.HANDOFFS_WITHOUT_CONTEXT),
                events=row["without_context"],
                last_at=row["last_at"],
            ),
        )
    for row in worst_few(handoffs, "kept_waiting"):
        yield Finding(
            "medium" if row["kept_waiting"] > row["accepted"] / 10 else "low",
            f"{count(row['kept_waiting'], 'customer')} of {row['agent']} waited over "
            f"{duration(settings.handoff_wait_seconds)} for a person",
            f"Of {row['accepted']:,} accepted handoffs, half took under "
            f"{duration(row['p50_seconds'])} and 95% under {duration(row['p95_seconds'])}.",
            "Check the queue's staffing at these times, and offer a callback when it is long.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"slow pickup {row['agent']}",
                conversations=row["kept_waiting"],
                events=row["kept_waiting"],
                last_at=row["last_at"],
                is_tentative=row["kept_waiting"] < 5,
            )
            if row["kept_waiting"] > row["accepted"] / 10
            else None,
        )
