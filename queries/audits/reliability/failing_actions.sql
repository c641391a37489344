-- One row for each agent and action that was the first error of a user turn.
-- Needs: audited_turns, failed_turns
with failures as (
    select agent, step as action, count(*) as failed_turns, examples(session_id) as example_sessions
    from failed_turns
    where error_step_type = 'ACTION_STEP' and in_window(conversation_started_at)
    group by agent, step
),

uses as (
    select agent, action, count(*) as turns
    from (select agent, unnest(actions) as action from audited_turns)
    group by agent, action
)

select agent, action, failed_turns, turns, failed_turns / turns as failure_rate, example_sessions
from failures
inner join uses using (agent, action)
order by failed_turns desc, agent, action;
