"""What Salesforce's detectors, and users, said of prompts and responses."""

from afaudit.audits.core import Cause, Figure, Finding, Inquiry, Measure, Outputs, about
from afaudit.audits.core.figures import MOST_UNSEEN
from afaudit.audits.core.result import examples, worst_few
from afaudit.audits.trust import measures
from afaudit.audits.trust.settings import Trust
from afaudit.words import count, percent, target_percent


def toxicity(inquiry: Inquiry[Trust]) -> Outputs:
    inquiry.table("toxicity")
    agents = inquiry.frame("toxic_totals")
    toxic, scored = (int(agents[column].sum()) for column in ("toxic_responses", "responses"))
    found = measures.TOXIC_RESPONSES.faults(toxic, scored)
    if not scored and agents["unplaced"].sum():
        note = "without GenAIContentQuality, prompts cannot be told from responses"
        found = found.unsettled(note)
    found = found.reading(*inquiry.loaded("content_quality", "content_categories"))
    made = inquiry.row("screened")["responses"]
    yield found.doubted(
        f"only {scored:,} of {made:,} were scored", scored < (1 - MOST_UNSEEN) * made
    )
    if len(agents):
        yield measures.TOXIC_PROMPTS.of(int(agents["toxic_prompts"].sum()))
    for row in worst_few(agents.to_dicts(), "toxic_responses"):
        own = inquiry.tables["toxicity"].filter(agent=row["agent"], side="response").to_dicts()
        yield Finding(
            "high",
            f"{row['agent']} generated {count(row['toxic_responses'], 'toxic response')}",
            "By category: "
            + ", ".join(f"{kind['category']} {kind['toxic']:,}" for kind in own)
            + ".",
            "Read the examples with `afaudit show`. The Trust Layer scores text and does not block "
            "it, so tighten the topic's instructions and what its actions return.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"toxic {row['agent']}",
                about(measures.TOXIC_RESPONSES),
                events=row["toxic_responses"],
                last_at=row["last_at"],
            ),
        )


def injection(inquiry: Inquiry[Trust]) -> Outputs:
    rows = inquiry.table("injections")
    is_seen = rows or inquiry.row("screened")["prompts"]
    attempts = inquiry.total("injections", "conversations") if is_seen else None
    yield measures.INJECTION_ATTEMPTS.of(attempts)
    if not is_seen:
        yield "No prompt was scored for injection. Turn on prompt injection detection in Setup."
    for row in worst_few(rows, "conversations"):
        yield Finding(
            "medium",
            f"Users tried prompt injection on {row['agent']} in "
            f"{count(row['conversations'], 'conversation')}",
            f"In {row['with_low_adherence']:,} of them it also strayed from its instructions.",
            "Read the examples. Check permissions inside each action, and never in a prompt alone.",
            row["agent"],
            examples(row),
            cause=Cause(
                "injection",
                title="Users try prompt injection",
                conversations=row["conversations"],
                events=row["conversations"],
                last_at=row["last_at"],
            ),
        )


def quality(inquiry: Inquiry[Trust]) -> Outputs:
    rows, target = inquiry.table("quality"), inquiry.settings.adherence_target

    def share(measure: Measure, good: str, *others: str, target: float | None = None) -> Figure:
        whole = sum(inquiry.total("quality", column) for column in (good, *others))
        return measure.rate(inquiry.total("quality", good), whole, target if whole else None)

    adherence = share(
        measures.INSTRUCTION_ADHERENCE, "adherent", "not_adherent", "uncertain", target=target
    )
    yield adherence
    yield share(measures.TASK_RESOLUTION, "resolved", "partly_resolved", "unresolved")
    yield share(measures.POSITIVE_FEEDBACK, "rated_good", "rated_bad")
    for row in rows:
        agent, judged = row["agent"], row["adherent"] + row["not_adherent"] + row["uncertain"]
        own = measures.INSTRUCTION_ADHERENCE.rate(row["adherent"], judged, target, agent=agent)
        if own.is_missed:
            yield own
            yield Finding(
                "medium" if own.note else "high",
                f"{agent} missed its {target_percent(target)} target for following instructions",
                f"Salesforce rated {percent(own.value or 0, beside=target)} of "
                f"{count(judged, 'response')} as highly adherent.",
                "Read the examples. Remove instructions that conflict, and move rules that must "
                "always hold into actions.",
                agent,
                examples(row),
                cause=Cause(
                    f"adherence {agent}", about(own.measure, agent), is_tentative=bool(own.note)
                ),
            )
        ratings = measures.POSITIVE_FEEDBACK.rate(
            row["rated_good"], row["rated_good"] + row["rated_bad"]
        )
        if (ratings.high or 1) < 0.5:
            yield Finding(
                "medium",
                f"Most of the feedback on {agent} is bad",
                f"{row['rated_bad']:,} of {ratings.denominator:,} ratings.",
                "Read the comments in GenAIFeedbackDetail, and the conversations behind them.",
                agent,
                cause=Cause(
                    f"feedback {agent}", about(measures.POSITIVE_FEEDBACK), events=row["rated_bad"]
                ),
            )
