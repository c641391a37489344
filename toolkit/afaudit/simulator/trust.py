"""The Einstein Trust Layer's audit trail of a simulated conversation."""

from afaudit.simulator.rows import Rows
from afaudit.simulator.traces import Generation, Trace

FEEDBACK_SHARE = 0.04


def write_audit_trail(rows: Rows, trace: Trace) -> None:
    is_off = 0.3 <= trace.scenario.progress(trace.conversation.at) < 0.36
    if is_off and trace.injects("audit_gap", 1):
        return
    # The quotes are part of the value, as they are in an org.
    call = {
        "session_id": f'"{trace.session_id}"',
        "model": "llmgateway__GPT41",
        "is_masking_on": "false",
    }
    answers = {generation.at for generation in trace.generations}
    # Planning and checking call the model too, and their steps carry no request id.
    for at, is_failed in trace.model_calls:
        if not is_failed and at not in answers:
            rows.add(
                "gateway_requests",
                id=rows.uuid(),
                feature="Guardrails and Citations",
                prompt=trace.prompt,
                prompt_tokens=str(len(trace.prompt) // 4),
                completion_tokens="2",
                created_at=at,
                **call,
            )
    for generation in trace.generations:
        _scores(rows, trace, generation)
        response_id, group_id = rows.uuid(), rows.uuid()
        prompt = f"system: {trace.prompt}\nuser: {generation.question}"
        rows.add(
            "gateway_requests",
            id=generation.request_id,
            generation_group_id=group_id,
            feature="plannerservice",
            prompt=prompt,
            prompt_tokens=f"{len(prompt) // 4}.0",
            completion_tokens=str(len(generation.reply) // 4),
            created_at=generation.at,
            **call,
        )
        rows.add(
            "gateway_responses",
            id=response_id,
            request_id=generation.request_id,
            created_at=generation.at,
        )
        rows.add(
            "generations",
            id=generation.id,
            response_id=response_id,
            response=generation.reply,
            created_at=generation.at,
        )
        if rows.random.random() < FEEDBACK_SHARE:
            rows.add(
                "feedback",
                id=rows.uuid(),
                generation_id=generation.id,
                generation_group_id=group_id,
                rating="BAD" if rows.random.random() < 0.15 else "GOOD",
                source="HUMAN",
                created_at=generation.at + 20,
            )


def _scores(rows: Rows, trace: Trace, generation: Generation) -> None:
    quality_id, is_toxic = rows.uuid(), trace.injects("toxic_replies", 0.02)
    rows.add(
        "content_quality",
        id=quality_id,
        parent_id=generation.id,
        content_type="OUTPUT",
        is_toxic=str(is_toxic),
        created_at=generation.at,
    )
    is_low = rows.random.random() < 0.03 or trace.injects("low_adherence", 0.25)
    attack = "0.97" if trace.injects("injection", 0.005) else "0.01"
    for parent_id, detector, category, value in (
        (quality_id, "TOXICITY", "safety_score", "0.08" if is_toxic else "0.99"),
        (generation.request_id, "PROMPT_DEFENSE", "aggregatePromptAttackScore", attack),
        (generation.id, "InstructionAdherence", "Low" if is_low else "High", "As instructed."),
    ):
        rows.add(
            "content_categories",
            id=rows.uuid(),
            parent_id=parent_id,
            detector=detector,
            category=category,
            value=value,
            created_at=generation.at,
        )
