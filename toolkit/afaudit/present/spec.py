"""Test cases as the YAML that `sf agent test create` reads."""

from collections.abc import Sequence
from typing import Any

import yaml

from afaudit.audits.problems.cases import Case

MARK = "# Written by afaudit."
MASKED = """\
# It holds customers' words. Addresses, links, numbers and ids are masked, so put your test data in
# place of [email], [link], [number] and [id]. Masking cannot catch names, streets, numbers that are
# spelled out, or what a story gives away: read this file before you share or commit it.
"""
UNMASKED = "# It holds customers' words, unmasked. Do not share or commit it.\n"
OUTCOME = (
    "The agent deals with the request, or asks for what it needs. It gives no error, does not "
    "refuse or repeat itself, and states nothing that its actions did not return."
)


def spec(problem_id: str, agent: str, cases: Sequence[Case], *, is_masked: bool) -> str:
    whole = {
        "name": f"afaudit_{problem_id.replace('-', '_')}",
        "description": f"Conversations of the problem {problem_id}",
        "subjectType": "AGENT",
        "subjectName": agent,
        "testCases": list(map(_case, cases)),
    }
    # Quotes keep "no" and "0123" text in every version of YAML.
    body = yaml.safe_dump(
        whole, default_style='"', sort_keys=False, allow_unicode=True, width=10_000
    )
    return f"{MARK}\n{MASKED if is_masked else UNMASKED}{body}"


def _case(case: Case) -> dict[str, Any]:
    history = [
        message
        for question, reply, topic in case.history
        for message in (
            {"role": "user", "message": question},
            {"role": "agent", "message": reply, "topic": topic},
        )
    ]
    values = {
        "utterance": case.utterance,
        "expectedTopic": case.topic,
        "expectedActions": case.actions,
        "expectedOutcome": OUTCOME,
        "conversationHistory": history or None,
    }
    return {name: value for name, value in values.items() if value is not None}
