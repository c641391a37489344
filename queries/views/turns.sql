-- One row for each user turn. Without a message table, any turn with steps is
-- one, and its wait ends with its last step that is not a check.
create temp view judged_turns as
with user_turns as (
    select
        turn_facts.*,
        if(getvariable('has_messages'), reply_seconds, work_seconds) as wait_seconds,
        wait_seconds is null and not is_answered as lacks_reply,
        is_on_minutes and getvariable('has_rounded_times') as lacks_seconds,
        -- Without seconds, the true wait may be nearly a minute shorter.
        wait_seconds - if(lacks_seconds, 59, 0) as shortest_wait,
        coalesce(
            for_topic.reply_timeout_seconds,
            for_agent.reply_timeout_seconds,
            getvariable('reply_timeout_seconds')
        ) as timeout_seconds
    from turn_facts
    left join (from overrides where topic is null) as for_agent
        on turn_facts.agent = for_agent.agent
    left join overrides as for_topic
        on turn_facts.agent = for_topic.agent and turn_facts.topic = for_topic.topic
    where (has_input or not getvariable('has_messages')) and not is_delegated
),

-- Flags come first, since they are far quicker to filter by than words.
with_status as (
    select
        *,
        error_reason is not null as is_error,
        step_count = 0 or has_blind_step as is_incomplete,
        lacks_reply and (asked_at >= getvariable('pending_since')) is true as is_pending,
        is_error or not (is_incomplete or is_pending) as is_judged,
        is_error or (is_judged and (lacks_reply or shortest_wait > timeout_seconds) is true)
            as is_failed,
        case
            when is_error then 'error'
            when is_incomplete then 'incomplete'
            when is_pending then 'pending'
            when is_failed then 'timeout'
            else 'ok'
        end as status
    from user_turns
)

select
    *,
    case
        when status = 'error' then error_reason
        when status = 'timeout' then if(lacks_reply, 'No reply', 'Slow reply')
    end as reason,
    case
        when status = 'timeout' then 'timeout'
        when status <> 'error' then null
        when error_reason like '% limit' then 'governor_limit'
        when error_reason in ('Row lock', 'Non-selective query') then 'data_skew'
        when error_reason = 'Platform failure' then 'platform_failure'
        when error_reason = 'Malformed response' then 'validation'
        when error_step_type = 'LLM_STEP' and (
            error_reason like 'HTTP %' or error_reason in ('Unreachable', 'Call timed out')
        ) then 'llm_unavailable'
        when error_reason = 'Call timed out' then 'timeout'
        when error_step_type = 'ACTION_STEP' then 'action_error'
        else 'other'
    end as cause
from with_status;

create temp view turns as
select
    interaction_id as turn_id,
    session_id,
    agent,
    topic,
    asked_at as started_at,
    wait_seconds,
    status,
    is_failed,
    is_served_by_fallback,
    cause,
    reason,
    error_step_name as failed_step,
    is_test
from judged_turns;
