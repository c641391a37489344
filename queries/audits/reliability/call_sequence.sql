-- One row for each turn that called an action which fails now and then, or more often.
-- Needs: culprit, failed_turns, turn_history
with suspects as (
    select agent, step as action, culprit
    from failed_turns
    where culprit like 'action %'
    group by all
    having count(distinct session_id) >= 3
),

calls as (
    select
        agent,
        unnest(actions) as action,
        asked_at,
        session_key,
        if(is_failed, culprit(error_step_type, error_step_name, cause), null) as blamed
    from turn_history
    where
        is_judged
        and not is_impossible_trace_time(asked_at)
        and agent in (select agent from suspects)
)

select
    agent,
    culprit,
    asked_at,
    blamed is not null as is_failed,
    hash(session_key) as conversation,
    epoch_us(asked_at) * 2 + (blamed is not null)::int as place
from calls
inner join suspects using (agent, action)
-- A turn that failed for another reason says nothing of this action.
where coalesce(blamed = culprit, true);
