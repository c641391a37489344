-- One row for each interaction of the part that has steps.
with steps as (
    select
        *,
        -- Checks run after the reply, and keep nobody waiting.
        (type = 'TRUST_GUARDRAILS_STEP' or is_groundedness_check(api_name)) is true as is_check
    from sf_steps
    where may_be_in_part(started_at) and interaction_key in (select key from part_interactions)
)

select
    interaction_key,
    count(*) as step_count,
    min(text_share) as text_share,
    bool_or(not has_error or not has_api_name or (type = 'ACTION_STEP' and not has_output))
        as has_blind_step,
    max(coalesce(ended_at, started_at)) filter (not is_check) as worked_until,
    max(started_at) as last_step_at,
    bool_or(is_escalation_attempt) as calls_escalation_tool,
    -- A tool such as an escalation ends the turn: no action runs, and the model is not asked again.
    case
        when max(started_at) filter (called_tool is not null) > coalesce(max(started_at) filter (
            called_tool is null
            and not is_check
            and type in ('LLM_STEP', 'ACTION_STEP', 'CONFIRMATION')
        ), '-infinity')
        then arg_max(called_tool, last_wins(started_at, called_tool))
    end as final_tool,
    min(started_at) filter (
        api_name = 'CLOSED_TRANSFERRED'
        or (type = 'SESSION_END' and api_name in ('ESCALATED', 'TRANSFERRED'))
    ) as transferred_at,
    max(api_name) filter (type = 'SESSION_END') as end_reason,
    arg_max(task_resolution, last_wins(started_at, task_resolution)) as task_resolution,
    list(name) filter (type = 'ACTION_STEP') as actions,
    list(name) filter (type = 'ACTION_STEP' and failure_reason is null) as succeeded_actions,
    bool_or(is_empty_result) filter (failure_reason is null) as has_empty_result,
    min(name) filter (is_empty_result and failure_reason is null) as empty_action,
    bool_or(failure_reason is not null) as has_failed_step,
    -- Only trace files have these steps. sources/conversations.py says what each means.
    bool_or(type = 'FAILURE_REPLY') as has_failure_reply,
    bool_or(type = 'UNRECORDED') as is_unrecorded,
    bool_or(type = 'UNRECORDED' and ended_at is null) as is_untimed
from steps
group by interaction_key
