"""A finding for each shift."""

from afaudit.audits.core import Finding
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
        remedy = f"Run `afaudit compare {agent}`. {remedy}"
    if row["is_confirmed"] is False:
        sentences.append("People's labels have not confirmed it.")
    return Finding(
        "high" if is_open else "medium",
        f"{agent} {row['change']}" if is_open else f"Now over: {agent} {row['change']}",
        " ".join(sentences),
        remedy,
        agent,
        examples(row),
    )
