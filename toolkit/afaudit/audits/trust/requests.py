"""What was sent to the model, and whether each call left a record."""

from dataclasses import replace

from afaudit.audits.parts import Inquiry, Outputs
from afaudit.audits.result import Finding, examples, worst_few
from afaudit.audits.verdicts import MOST_UNSEEN, doubted, faults, rate
from afaudit.words import between, count, percent, when

CHECK_THE_TRAIL = (
    "Check that Audit and Feedback is on and that its data streams refresh, then sync or export "
    "these dates again. Nothing is backfilled for the time that it was off."
)


def personal_data(ask: Inquiry) -> Outputs:
    ask.table("tokens")
    kinds, exposed = ask.table("personal_data"), ask.row("exposed_prompts")
    calls, unseen = ask.total("tokens", "calls"), ask.total("tokens", "calls_without_prompt")
    doubt = (
        f"{count(unseen, 'call')} came without the prompt" if unseen > MOST_UNSEEN * calls else None
    )
    yield doubted(faults("unmasked_sensitive_prompts", exposed["sensitive"], calls - unseen), doubt)
    yield rate("unmasked_share", exposed["personal"], max(calls - unseen, exposed["personal"]))
    for is_sensitive in (True, False):
        for row in worst_few(
            [one for one in kinds if one["is_sensitive"] == is_sensitive], "prompts"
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
            )


def coverage(ask: Inquiry) -> Outputs:
    spans, totals, zone = ask.table("unaudited_spans"), ask.row("coverage"), ask.scope.zone
    target = ask.scope.settings.trust.coverage_target
    covered = rate("audit_coverage", totals["audited"], totals["calls"], target)
    if not totals["calls"]:
        covered = replace(covered, verdict="inconclusive", note="no model call is in the traces")
    is_short = covered.verdict == "breach"
    # Missing records break no promise of the agent's, but they rule out a pass.
    if is_short or spans:
        covered = replace(covered, verdict="inconclusive", note="some calls cannot be audited")
    yield covered
    if not ask.has("gateway_requests"):
        return
    if is_short:
        yield Finding(
            "medium",
            f"Only {percent(covered.value or 0, beside=target)} of model calls have an audit "
            "record",
            f"{totals['calls'] - totals['audited']:,} of {totals['calls']:,} have none.",
            CHECK_THE_TRAIL,
        )
    for row in worst_few(spans, "calls"):
        yield Finding(
            "medium",
            f"The audit trail has a gap of {between(row['started_at'], row['ended_at'])}",
            f"From {when(row['started_at'], zone)}, none of {row['calls']:,} calls left a record.",
            CHECK_THE_TRAIL,
        )
