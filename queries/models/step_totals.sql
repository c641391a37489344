-- One row for each interaction of the part that has steps.
select
    interaction_key,
    count(*) as step_count,
    min(text_share) as text_share,
    bool_or(not has_error or not has_api_name or (type = 'ACTION_STEP' and not has_output))
        as has_blind_step,
    -- Checks run after the reply, and keep nobody waiting.
    max(coalesce(ended_at, started_at)) filter (
        (type = 'TRUST_GUARDRAILS_STEP' or is_groundedness_check(api_name)) is not true
    ) as worked_until,
    max(started_at) as last_step_at,
    bool_or(is_escalation_attempt) as calls_escalation_tool,
    min(started_at) filter (
        api_name = 'CLOSED_TRANSFERRED'
        or (type = 'SESSION_END' and api_name in ('ESCALATED', 'TRANSFERRED'))
    ) as transferred_at,
    max(api_name) filter (type = 'SESSION_END') as end_reason,
    arg_max(task_resolution, last_wins(started_at, task_resolution)) as task_resolution,
    list(name) filter (type = 'ACTION_STEP') as actions,
    list(name) filter (type = 'ACTION_STEP' and failure_reason is null) as succeeded_actions,
    bool_or(failure_reason is not null) as has_failed_step
from sf_steps
where may_be_in_part(started_at) and interaction_key in (select key from part_interactions)
group by interaction_key
