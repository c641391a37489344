"""Salesforce's deflection, abandonment and quality scores for the simulated conversations."""

from collections.abc import Sequence

from afaudit.simulator.plan import Conversation
from afaudit.simulator.rows import Rows
from afaudit.simulator.scenario import Scenario

# Scores are written some hours after a session ends.
DELAY_SECONDS = 5 * 3600
VALUES = {
    "std_Deflection_Score_Agent_V1": "012345",
    "std_Abandonment_Score_Agent_V1": ("TRUE", "FALSE"),
    "Quality_Score": "12345",
}


def write_scores(
    rows: Rows, scenario: Scenario, sessions: Sequence[tuple[str, Conversation]]
) -> None:
    random, tags = rows.random, {}
    for name, values in VALUES.items():
        definition_id = rows.uuid()
        rows.add("tag_definitions", id=definition_id, name=name, created_at=scenario.start)
        for value in values:
            tags[name, value] = rows.uuid()
            tag = {"definition_id": definition_id, "value": value, "created_at": scenario.start}
            rows.add("tags", id=tags[name, value], **tag)
    for session_id, conversation in sessions:
        scored_at = conversation.at + DELAY_SECONDS
        if not conversation.turns or scored_at > scenario.end:
            continue
        # A judge of helpfulness mostly agrees with the outcome, but not always.
        is_helped = random.random() < (0.8 if conversation.outcome == "completed" else 0.1)
        scores = (
            random.choice("45" if is_helped else "0123"),
            "FALSE" if is_helped or random.random() < 0.4 else "TRUE",
            random.choice("345" if is_helped else "123"),
        )
        for tag_id in map(tags.get, zip(VALUES, scores, strict=True)):
            rows.add(
                "tag_associations",
                id=rows.uuid(),
                tag_id=tag_id,
                session_id=session_id,
                created_at=scored_at,
            )
