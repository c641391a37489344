"""What to change, for each cause of a failed turn and each way that a conversation goes wrong."""

from afaudit.audits.core.scope import Scope

CAUSES = {
    "llm_unavailable": "the language model was unavailable",
    "validation": "responses could not be parsed",
    "governor_limit": "an action hit a governor limit",
    "data_skew": "an action met row locks or unselective queries",
    "action_error": "an action failed",
    "platform_failure": "the platform failed with no step error",
    "timeout": "replies came late or never",
    "other": "steps failed for an unclassified reason",
}

FOR_CAUSE = {
    "llm_unavailable": "Compare the time with Salesforce Trust status and the LLM request limits.",
    "validation": (
        "Look for a prompt or model change just before. Ask for structured output, validate it, "
        "and retry a malformed response once before falling back."
    ),
    "governor_limit": (
        "Make the action's Apex or Flow do less in one transaction: take queries out of loops, "
        "cap the records it reads, and move bulk work to Queueable or Batch Apex."
    ),
    "data_skew": (
        "Look for a parent record with more than 10,000 children behind this action. Filter on an "
        "indexed field, and avoid updating many children of one parent at once."
    ),
    "action_error": (
        "Open an example with `afaudit show` to read the error. Fix the action, or have it return "
        "a result that the agent can explain instead of throwing."
    ),
    "platform_failure": (
        "Open an example with `afaudit show`. If the model call was slow or empty, compare the "
        "time with Salesforce Trust status. If drafts were ungrounded, fix the topic's "
        "instructions."
    ),
    "timeout": (
        "Open an example with `afaudit show` to see which step took the time. Give callouts a "
        "short timeout, and make slow work asynchronous so that the agent can answer first."
    ),
    "other": "Open an example with `afaudit show` to read the step's error.",
}

SLOW_THE_BURN = (
    "Fix the incident or failure behind the examples. Hold other changes to this agent until its "
    "burn rate is back under 1."
)

LOAD_MISSING_ROWS = (
    "Export the session, interaction, message and step tables for the same dates, with all their "
    "columns, and import them. Rows that are already loaded are not counted twice."
)

FOR_REASON = {
    "no_transfer": (
        "Check the agent's escalation topic and its outbound Omni-Channel flow, and what happens "
        "outside business hours. If it escalates with an action, such as opening a case, name "
        "that action under `escalation_actions` in afaudit.toml."
    ),
    "unaccepted": (
        "Check the queue's staffing, capacity and push timeout at these times. Check availability "
        "before transferring, and offer a case or a callback when nobody is there."
    ),
}

# What guards against an outage of the model, by the log that shows that the org has it.
GUARDS = {"breaker_log": "a circuit breaker", "fallback_log": "a fallback (rules, then a person)"}


def for_cause(cause: str, scope: Scope) -> str:
    lacking = [guard for log, guard in GUARDS.items() if log not in scope.loaded]
    if cause != "llm_unavailable" or not lacking:
        return FOR_CAUSE[cause]
    return (
        f"{FOR_CAUSE[cause]} No log shows {' or '.join(lacking)} in front of the model: add that."
    )
