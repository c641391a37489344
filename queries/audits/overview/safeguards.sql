-- One row, with what the logs show of two safeguards that no indicator measures.
-- Needs: breaker_states, counted_events, guards
with logged as (
    select correlation_id from counted_events where in_window(occurred_at)
    union all
    select correlation_id from sf_fallback_log where in_window(occurred_at)
),

agents as (
    select distinct agent
    from conversation_facts
    where in_window(started_at) and is_wanted(agent, is_test) and agent <> '(unknown)'
)

select
    count(*) as log_rows,
    count(correlation_id) as correlated_rows,
    (
        select coalesce(list(agent order by agent), [])
        from agents
        where not exists (from breaker_states where guards(service, agent, 'LLM_STEP', null))
    ) as unguarded_agents
from logged;
