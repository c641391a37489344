-- One row for each way that turns failed, with what varies between like errors taken out.
with errors as (
    select key as error_step_key, left(if(has_error_text, error, output), 400) as error
    from sf_steps
    where failure_reason is not null and started_at >= getvariable('since')
),

failures as (
    select
        cause,
        reason,
        agent,
        session_id,
        if(error_step_type = 'LLM_STEP', 'the model', error_step_name) as step,
        asked_at,
        error,
        -- The keys of a payload are the same whatever went wrong.
        lower(regexp_replace(
            coalesce(nullif(regexp_extract(error, '(?i)message\W+(.*)', 1), ''), error, ''),
            '\S*[\d@]\S*|["''][\w.]+["'']\s*:', ' ', 'g'
        )) as shape
    from judged_turns
    left join errors using (error_step_key)
    where is_failed and in_window(conversation_started_at) and is_wanted(agent, is_test)
)

select
    cause,
    reason,
    shape,
    step,
    count(*) as failed_turns,
    count(*) filter (
        asked_at >= (
            select max(asked_at) - (max(asked_at) - min(asked_at)) / 4
            from turn_facts
            where in_window(conversation_started_at)
        )
    ) as recent,
    list(distinct agent) as agents,
    max(asked_at) as last_at,
    examples(session_id) as example_sessions,
    min(error) as example_error
from failures
group by cause, reason, shape, step
order by failed_turns desc, cause, reason, shape, step;
