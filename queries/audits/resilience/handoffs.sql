-- One row for each agent: context by the fallback log, and waits by Omni-Channel.
-- Needs: tier_attempts
with handoffs as (
    select agent, session_id, is_context_passed, occurred_at
    from tier_attempts
    where tier = 'HUMAN' and is_success
    union all by name
    select
        agent,
        session_id,
        accepted_at as occurred_at,
        seconds_between(least(offered_at, transferred_at), accepted_at) as wait_seconds
    from conversation_facts
    where accepted_at is not null and in_window(started_at) and is_wanted(agent, is_test)
)

select
    agent,
    count(is_context_passed) as logged,
    count(*) filter (not is_context_passed) as without_context,
    count(wait_seconds) as accepted,
    count(*) filter (wait_seconds > $handoff_wait_seconds) as kept_waiting,
    quantile_disc(wait_seconds, 0.5) as p50_seconds,
    quantile_disc(wait_seconds, 0.95) as p95_seconds,
    max(occurred_at) filter (not is_context_passed or wait_seconds > $handoff_wait_seconds)
        as last_at,
    examples(if(not is_context_passed or wait_seconds > $handoff_wait_seconds, session_id, null))
        as example_sessions
from handoffs
group by agent
order by agent;
