"""A finding for each shift."""

from datetime import datetime, timedelta
from shlex import quote

from afaudit.audits.behaviour import measures
from afaudit.audits.core import Cause, Finding, about
from afaudit.audits.core.causes import DURING
from afaudit.audits.core.result import examples
from afaudit.audits.core.scope import Scope
from afaudit.database import Row
from afaudit.words import between, count, when

REMEDIES = {
    "traffic": "Check that the agent is active, that its channel routes to it, and that the data "
    "covers this time. If it was a closing day, add it under [[declared]].",
    "latency": "Open an example with `afaudit show` to see where the time goes.",
    "refusals": "Read the examples, and check the topics' descriptions, scopes and instructions.",
    "repeats": "Read the examples for a question that the agent asks again after it was answered.",
    "actions": "Check the action's permissions, filters and data, and that its topic still has it.",
    "handoffs": "Read the examples for what the agent could not do before the transfer.",
    "ungrounded": "Label a sample with `afaudit grounding sample`, and check the actions' outputs.",
}


# Shifts that come together are one problem, and the first of these is the likeliest cause. An agent
# that loops also skips its action, and people then ask for a person.
PRECEDENCE = ("traffic", "repeats", "refusals", "actions", "ungrounded", "latency", "handoffs")
LATE_STEPS = timedelta(hours=6)


def _cause(row: Row, until: datetime, *, is_open: bool) -> Cause:
    agent, signal = row["agent"], row["signal"]
    key = f"shift {agent} {signal}"
    earlier = PRECEDENCE[: PRECEDENCE.index(signal)]
    return Cause(
        key,
        about(measures.OPEN_SHIFTS, agent),
        title=f"{agent} {row['change']}",
        topic=row["topic"],
        action=row["action"],
        conversations=row["conversations"],
        started_at=row["started_at"],
        ended_at=None if is_open else row["ended_at"],
        shows_as=signal,
        # Steps that have not yet arrived look like actions that were skipped.
        is_tentative=signal == "actions" and until - row["started_at"] < LATE_STEPS,
        explains=(
            key,
            DURING + key,
            DURING + ("silence" if signal == "traffic" else f"trouble {agent}"),
        ),
        symptom_of=tuple(f"{DURING}shift {agent} {other}" for other in earlier),
    )


def finding(row: Row, scope: Scope, *, is_open: bool) -> Finding:
    agent, start, end = row["agent"], row["started_at"], row["ended_at"]
    span = f"From {when(start, scope.zone)}" + (f", for {between(start, end)}" if end else " on")
    amount = count(row["conversations"], "conversation")
    sentences = [
        f"{span}: {row['levels']}.",
        f"About {amount} did not start." if row["signal"] == "traffic" else f"That is {amount}.",
    ]
    remedy = REMEDIES[row["signal"]]
    if row["clusters_in"]:
        sentences.append(f"It clusters in {row['clusters_in']}.")
    if row["after_release"]:
        sentences.append(f"{row['after_release']} was released just before.")
        remedy = f"Run `afaudit compare {quote(agent)}`. {remedy}"
    if row["is_confirmed"] is False:
        sentences.append("People's labels have not confirmed it.")
    return Finding(
        "high" if is_open else "medium",
        f"{agent} {row['change']}" if is_open else f"Now over: {agent} {row['change']}",
        " ".join(sentences),
        remedy,
        agent,
        examples(row),
        cause=_cause(row, scope.until, is_open=is_open),
    )
