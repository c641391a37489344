"""What was sent to the model, and whether each call left a record."""

from datetime import timedelta

from afaudit.audits.core import Cause, Finding, Inquiry, Outputs, about, symptom
from afaudit.audits.core.causes import DURING
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.result import examples, worst_few
from afaudit.audits.trust import measures
from afaudit.audits.trust.settings import Trust
from afaudit.words import between, count, percent, when

# The trail reaches Data 360 later than the traces, so a shorter gap may yet fill.
TRAIL_DELAY = timedelta(hours=6)
CHECK_THE_TRAIL = (
    "Check that Audit and Feedback is on and that its data streams refresh, then sync or export "
    "these dates again. Nothing is backfilled for the time that it was off."
)


def personal_data(inquiry: Inquiry[Trust]) -> Outputs:
    inquiry.table("tokens")
    kinds, exposed = inquiry.table("personal_data"), inquiry.row("exposed_prompts")
    calls, unseen = (
        inquiry.total("tokens", "calls"),
        inquiry.total("tokens", "calls_without_prompt"),
    )
    doubt = (
        f"{count(unseen, 'call')} came without the prompt" if unseen > MOST_UNSEEN * calls else None
    )
    yield measures.UNMASKED_SENSITIVE_PROMPTS.faults(exposed["sensitive"], calls - unseen).doubted(
        doubt
    )
    yield measures.UNMASKED_SHARE.rate(
        exposed["personal"], max(calls - unseen, exposed["personal"])
    )
    for is_sensitive in (True, False):
        for row in worst_few(
            [kind for kind in kinds if kind["is_sensitive"] == is_sensitive], "prompts"
        ):
            yield Finding(
                "high" if is_sensitive else "low",
                f"Unmasked in {count(row['prompts'], 'prompt')} of {row['agent']}: {row['kind']}",
                "The Trust Layer's masking is off for agents, so the model and the audit trail "
                "both got it in clear.",
                "Collect it with a secure form or a sensitive-data rule on the channel, and keep "
                "it out of what actions return.",
                row["agent"],
                examples(row),
                cause=Cause(
                    f"unmasked {row['agent']} {row['kind']}",
                    about(measures.UNMASKED_SENSITIVE_PROMPTS),
                    events=row["prompts"],
                    last_at=row["last_at"],
                )
                if is_sensitive
                else None,
            )


def coverage(inquiry: Inquiry[Trust]) -> Outputs:
    spans, totals, zone = (
        inquiry.table("unaudited_spans"),
        inquiry.row("coverage"),
        inquiry.scope.zone,
    )
    target = inquiry.settings.coverage_target
    covered = measures.AUDIT_COVERAGE.rate(totals["audited"], totals["calls"], target)
    if not totals["calls"]:
        covered = covered.unsettled("no model call is in the traces")
    is_short = covered.is_missed
    # Missing records break no promise of the agent's, but they rule out a pass.
    if is_short or spans:
        covered = covered.unsettled("some calls cannot be audited")
    yield covered
    if not inquiry.has("gateway_requests"):
        return
    if is_short:
        yield Finding(
            "medium",
            f"Only {percent(covered.value or 0, beside=target)} of model calls have an audit "
            "record",
            f"{totals['calls'] - totals['audited']:,} of {totals['calls']:,} have none.",
            CHECK_THE_TRAIL,
            cause=symptom("audit gap") if spans else Cause("audit trail", is_tentative=True),
        )
    for row in worst_few(spans, "calls"):
        yield Finding(
            "medium",
            f"The audit trail has a gap of {between(row['started_at'], row['ended_at'])}",
            f"From {when(row['started_at'], zone)}, none of {row['calls']:,} calls left a record.",
            CHECK_THE_TRAIL,
            cause=Cause(
                "audit trail",
                about(measures.AUDIT_COVERAGE),
                started_at=row["started_at"],
                ended_at=row["ended_at"] if row["is_over"] else None,
                is_tentative=row["ended_at"] - row["started_at"] < TRAIL_DELAY,
                explains=("audit gap", f"{DURING}audit gap"),
            ),
        )
