-- One row for each agent with an answered user turn. The examples are the slowest.
with waits as (
    select
        agent,
        count(*) as replies,
        quantile_cont(wait_seconds, [0.5, 0.95, 0.99]) as percentiles
    from audited_turns
    where wait_seconds is not null
    group by agent
),

slowest as (
    select agent, arg_max(session_id, (wait_seconds, session_id), 3) as example_sessions
    from audited_turns
    inner join waits using (agent)
    where wait_seconds >= percentiles[3]
    group by agent
)

select
    agent,
    replies,
    percentiles[1] as p50_seconds,
    percentiles[2] as p95_seconds,
    percentiles[3] as p99_seconds,
    coalesce(example_sessions, []) as example_sessions
from waits
left join slowest using (agent)
order by agent;
