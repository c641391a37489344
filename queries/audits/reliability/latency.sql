-- One row for each agent with a timed user turn. A turn with no reply is slower than any with one,
-- so a percentile that falls among those is null. The examples are the slowest.
-- Needs: audited_turns
with timed as not materialized (
    select
        agent,
        session_id,
        wait_seconds,
        coalesce(wait_seconds, 1e12) as worst_wait,
        wait_seconds is not null or (is_failed and not is_pending) as is_settled
    from audited_turns
    where (wait_seconds is not null or lacks_reply) and not lacks_seconds
),

waits as (
    select
        agent,
        count(wait_seconds) as replies,
        count(*) filter (is_settled) - replies as unanswered,
        max(wait_seconds) as longest,
        quantile_cont(worst_wait, [0.5, 0.95, 0.99]) filter (is_settled) as percentiles
    from timed
    group by agent
    having bool_or(is_settled)
),

slowest as (
    select agent, arg_max(session_id, (worst_wait, session_id), 3) as example_sessions
    from timed
    inner join waits using (agent)
    where is_settled and worst_wait >= percentiles[3]
    group by agent
)

select
    agent,
    replies,
    unanswered,
    if(percentiles[1] <= longest, percentiles[1], null) as p50_seconds,
    if(percentiles[2] <= longest, percentiles[2], null) as p95_seconds,
    if(percentiles[3] <= longest, percentiles[3], null) as p99_seconds,
    coalesce(example_sessions, []) as example_sessions
from waits
left join slowest using (agent)
order by agent;
