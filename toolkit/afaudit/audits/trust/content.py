"""What Salesforce's detectors, and users, said of prompts and responses."""

from dataclasses import replace

from afaudit.audits.parts import Inquiry, Outputs
from afaudit.audits.result import Finding, Indicator, examples, worst_few
from afaudit.audits.verdicts import MOST_UNSEEN, doubted, faults, rate
from afaudit.words import count, percent, target_percent


def toxicity(ask: Inquiry) -> Outputs:
    categories, agents = ask.table("toxicity"), ask.frame("toxic_totals")
    toxic, scored = (int(agents[column].sum()) for column in ("toxic_responses", "responses"))
    found = faults("toxic_responses", toxic, scored)
    if not scored and agents["unplaced"].sum():
        note = "without GenAIContentQuality, prompts cannot be told from responses"
        found = replace(found, verdict="inconclusive", note=note)
    made = ask.row("screened")["responses"]
    yield doubted(
        found, f"only {scored:,} of {made:,} were scored", scored < (1 - MOST_UNSEEN) * made
    )
    if len(agents):
        yield Indicator("toxic_prompts", None, int(agents["toxic_prompts"].sum()))
    for row in worst_few(agents.to_dicts(), "toxic_responses"):
        own = (
            one for one in categories if (one["agent"], one["side"]) == (row["agent"], "response")
        )
        yield Finding(
            "high",
            f"{row['agent']} generated {count(row['toxic_responses'], 'toxic response')}",
            "By category: " + ", ".join(f"{one['category']} {one['toxic']:,}" for one in own) + ".",
            "Read the examples with `afaudit show`. The Trust Layer scores text and does not block "
            "it, so tighten the topic's instructions and what its actions return.",
            row["agent"],
            examples(row),
        )


def injection(ask: Inquiry) -> Outputs:
    rows = ask.table("injections")
    is_seen = rows or ask.row("screened")["prompts"]
    attempts = ask.total("injections", "conversations") if is_seen else None
    yield Indicator("injection_attempts", None, attempts)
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
        )


def quality(ask: Inquiry) -> Outputs:
    rows, target = ask.table("quality"), ask.scope.settings.trust.adherence_target

    def share(name: str, good: str, *others: str, target: float | None = None) -> Indicator:
        whole = sum(ask.total("quality", column) for column in (good, *others))
        return rate(name, ask.total("quality", good), whole, target if whole else None)

    yield share("instruction_adherence", "adherent", "not_adherent", "uncertain", target=target)
    yield share("task_resolution", "resolved", "partly_resolved", "unresolved")
    yield share("positive_feedback", "rated_good", "rated_bad")
    for row in rows:
        agent, judged = row["agent"], row["adherent"] + row["not_adherent"] + row["uncertain"]
        own = rate("instruction_adherence", row["adherent"], judged, target, agent=agent)
        if own.verdict == "breach":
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
            )
        ratings = rate("", row["rated_bad"], row["rated_good"] + row["rated_bad"])
        if (ratings.low or 0) > 0.5:
            yield Finding(
                "medium",
                f"Most of the feedback on {agent} is bad",
                f"{row['rated_bad']:,} of {ratings.denominator:,} ratings.",
                "Read the comments in GenAIFeedbackDetail, and the conversations behind them.",
                agent,
            )
