-- One row for each agent and five minutes in which a session of it started.
-- Needs: history
select
    agent,
    floor_to_minutes(started_at, 5) as step_at,
    min(started_at) as first_at,
    max(started_at) as last_at,
    -- Tests run when someone runs them, so a pause between two runs is no silence.
    count(*) filter (not is_test) as sessions,
    count(is_success) as judged,
    count(*) filter (not is_success) as failed,
    count(*) filter (outcome = 'incomplete') as incomplete
from history
where outcome <> 'test' and started_at is not null and not is_impossible_trace_time(started_at)
group by agent, step_at
order by agent, step_at;
