-- One row for each agent and way of failing, with the step where it happens most.
-- Raw error text is read only on request.
-- Needs: placed_failures
with failures as (
    select *, count(*) over (partition by agent, cause, reason, step) as turns_in_step
    from placed_failures
    where in_window(conversation_started_at)
),

modes as (
    select
        agent,
        cause,
        reason,
        arg_min(step, (-turns_in_step, step)) as commonest_step,
        count(*) as failed_turns,
        count(distinct session_id) as conversations,
        count(distinct session_id) filter (incident_started_at is null)
            as conversations_outside_incidents,
        examples(session_id) as example_sessions,
        min(error_step_key) as step_key
    from failures
    group by agent, cause, reason
),

errors as (
    select key as step_key, left(if(has_error_text, error, output), 300) as example_error
    from sf_steps
    where $include_text and key in (select step_key from modes)
)

select * exclude (step_key)
from modes
left join errors using (step_key)
order by failed_turns desc, agent, cause, reason;
