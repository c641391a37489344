-- One row for each agent and five minutes in which a session of it started.
select
    agent,
    make_timestamptz(epoch_us(started_at) // 300_000_000 * 300_000_000) as step_at,
    min(started_at) as first_at,
    max(started_at) as last_at,
    count(*) as sessions,
    count(is_success) as judged,
    count(*) filter (not is_success) as failed,
    count(*) filter (outcome = 'incomplete') as incomplete
from history
where outcome <> 'test' and started_at is not null
group by agent, step_at
order by agent, step_at;
