"""The Einstein Trust Layer's audit trail of a simulated conversation."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.traces import Trace

FEEDBACK_SHARE = 0.04


def write_audit_trail(rows: Rows, trace: Trace) -> None:
    for made in trace.generations:
        response_id, group_id = rows.uuid(), rows.uuid()
        prompt = f"system: {trace.prompt}\nuser: {made.question}"
        rows.add(
            "gateway_requests",
            id=made.request_id,
            # The quotes are part of the value, as they are in an org.
            session_id=f'"{trace.session_id}"',
            generation_group_id=group_id,
            feature="plannerservice",
            model="llmgateway__GPT41",
            prompt=prompt,
            prompt_tokens=f"{len(prompt) // 4}.0",
            completion_tokens=str(len(made.reply) // 4),
            is_masking_on="false",
            created_at=made.at,
        )
        rows.add(
            "gateway_responses", id=response_id, request_id=made.request_id, created_at=made.at
        )
        rows.add(
            "generations",
            id=made.id,
            response_id=response_id,
            response=made.reply,
            created_at=made.at,
        )
        if rows.random.random() < FEEDBACK_SHARE:
            rows.add(
                "feedback",
                id=rows.uuid(),
                generation_id=made.id,
                generation_group_id=group_id,
                rating="BAD" if rows.random.random() < 0.15 else "GOOD",
                source="HUMAN",
                created_at=made.at + 20,
            )
