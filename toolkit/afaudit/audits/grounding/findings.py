"""The grounding audit's findings, and what limits its figures."""

from collections.abc import Iterator, Mapping, Sequence
from shlex import quote

import polars as pl

from afaudit.audits.core import Cause, Finding, about, symptom
from afaudit.audits.core.result import MOST_CAUSES, MOST_OF_A_KIND, examples
from afaudit.audits.core.scope import Scope
from afaudit.audits.grounding.accuracy import Accuracy, outlook
from afaudit.database import Row
from afaudit.words import count, percent, target_percent

GROUND_IT = (
    "Read the example conversations. Have the action return each value that the reply "
    "needs, ready to quote, and instruct the topic to say only what actions and articles return."
)


def find(
    window: Sequence[Accuracy], tables: Mapping[str, pl.DataFrame], suspect: Mapping[str, int]
) -> Iterator[Finding]:
    """`suspect` counts each agent's conversations that have a suspect response."""
    reasons = tables["reasons"]
    for accuracy in window:
        is_only_breach = not any(other.agent and other.figure.is_missed for other in window)
        if accuracy.figure.is_missed and (accuracy.agent or is_only_breach):
            yield _breach(accuracy, tables, suspect)
        if accuracy.agent and not accuracy.is_mostly_verifiable:
            yield _unverifiable(accuracy)
    for row in reasons.head(MOST_OF_A_KIND).to_dicts():
        yield _suspect(row, tables["origins"])
    for row in tables["wrong_sources"].head(MOST_CAUSES).to_dicts():
        yield Finding(
            "medium",
            f"{row['agent']} repeats a wrong source: {row['source']}",
            f"Reviewers marked {count(row['responses'], 'response')} of {row['agent']} as "
            "supported by a source that "
            "is itself wrong. They count as grounded.",
            "Correct the article or record, and check that the retriever's index has the new text.",
            row["agent"],
            examples(row),
            cause=Cause(
                f"wrong source {row['source']}",
                title=f"Replies repeat a wrong source: {row['source']}",
                action=row["source"],
                events=row["responses"],
            ),
        )
    unsettled = [
        accuracy for accuracy in window if accuracy.labels_needed != 0 and accuracy.total("factual")
    ]
    for accuracy in unsettled[:MOST_OF_A_KIND]:
        if accuracy.agent is None or accuracy is window[0] or window[0].labels_needed == 0:
            narrowed = f" --agent {quote(accuracy.agent)}" if accuracy.agent else ""
            yield Finding(
                "medium",
                "Grounding needs more labels for a "
                f"verdict{f' on {accuracy.agent}' if accuracy.agent else ''}",
                outlook(accuracy),
                f"Run `afaudit grounding sample{narrowed}`, and have people label the responses.",
                accuracy.agent,
            )


def _worst_origin(origins: pl.DataFrame, agent: str | None) -> str:
    rows = (origins.filter(agent=agent) if agent else origins).head(1).to_dicts()
    return "".join(
        f" Suspect responses come most from the {row['kind']} {row['name']}." for row in rows
    )


def _breach(
    accuracy: Accuracy, tables: Mapping[str, pl.DataFrame], suspect: Mapping[str, int]
) -> Finding:
    found, target = accuracy.estimate, accuracy.target
    assert found
    reasons = (
        tables["reasons"].filter(agent=accuracy.agent) if accuracy.agent else tables["reasons"]
    )
    return Finding(
        "high",
        f"{accuracy.agent or 'The org'} missed its {target_percent(target)} grounding target",
        f"By a weighted estimate from {count(accuracy.labels, 'label')}, "
        f"{percent(found.value, beside=target)} of its factual responses "
        f"are grounded ({percent(found.low)} to {percent(found.high, beside=target)})."
        + _worst_origin(tables["origins"], accuracy.agent),
        GROUND_IT,
        accuracy.agent,
        tuple(next(iter(reasons["example_sessions"]), ())),
        cause=Cause(
            f"grounding {accuracy.agent}",
            about(accuracy.figure.measure, accuracy.agent),
            title=f"{accuracy.agent or 'The org'} makes ungrounded claims too often",
            conversations=suspect.get(accuracy.agent) if accuracy.agent else sum(suspect.values()),
            shows_as="ungrounded",
            explains=(f"grounding {accuracy.agent}",),
            symptom_of=(f"shift {accuracy.agent} ungrounded",),
        ),
    )


def _unverifiable(accuracy: Accuracy) -> Finding:
    part, whole = accuracy.unverifiable
    return Finding(
        "medium",
        f"{percent(part / whole)} of {accuracy.agent}'s factual responses cannot be checked",
        f"For {part:,} of {whole:,}, the prompt or an action's result was not recorded."
        + (f" That is {accuracy.extrapolation}." if accuracy.extrapolation else ""),
        "Load the steps with InputValueText and OutputValueText. If actions record no values, turn "
        "on the Trust Layer's audit trail and load GenAIGatewayRequest.",
        accuracy.agent,
    )


def _suspect(row: Row, origins: pl.DataFrame) -> Finding:
    confirmed = row["confirmed"]
    proof = (
        f"Reviewers confirmed {confirmed:,} of them."
        if confirmed
        else "No reviewer has confirmed these."
    )
    return Finding(
        "medium" if confirmed else "low",
        f"{count(row['responses'], 'response')} of {row['agent']} may be ungrounded: "
        f"{row['reason']}",
        proof + _worst_origin(origins, row["agent"]),
        GROUND_IT,
        row["agent"],
        tuple(dict.fromkeys(row["example_sessions"])),
        cause=symptom(
            f"grounding {row['agent']}", f"shift {row['agent']} ungrounded", "grounding None"
        ),
    )


def notes(state: Row, window: Sequence[Accuracy], scope: Scope) -> Iterator[str]:
    whole = window[0]
    if "messages" not in scope.loaded:
        yield "No AiAgentInteractionMessage rows are loaded, so there are no responses to check."
    elif unscored := state["unscored_conversations"]:
        yield f"{count(unscored, 'conversation')} are not scored. Run `afaudit grounding score`."
    if scope.is_simulated and whole.labels:
        yield "The labels are simulated too. No person gave them."
    if state["unlabelled"]:
        yield (
            f"Round {state['draw']} does not count yet: {state['unlabelled']:,} of its "
            f"{state['drawn']:,} responses have no label."
        )
    if whole.estimate and (unsampled := whole.total("unsampled")):
        yield f"{count(unsampled, 'factual response')} had no chance to be in a sample."
    if sessions := whole.total("sampled_sessions"):
        yield (
            f"A lean sync brought the text of a sample of {sessions:,} conversations. The counts "
            "are of that sample, and the interval allows for it."
        )
    if foreign := whole.total("other_language"):
        yield (
            f"{count(foreign, 'response')} in a language that the detector was not fitted for got "
            "only its checks of amounts, dates and ids."
        )
    if small_talk := whole.total("small_talk"):
        yield f"{small_talk:,} greetings and courtesies make no claim, and are left out."
