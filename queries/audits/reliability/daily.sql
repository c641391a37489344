-- One row for each agent and local day with a judged conversation. Counting by
-- quarter hours first spares the calendar library a call for every conversation.
-- Needs: audited
with quarters as (
    select
        agent,
        floor_to_minutes(started_at, 15) as quarter_at,
        count(*) filter (is_success) as successes,
        count(*) as judged,
        max(started_at) as last_at
    from audited
    where is_success is not null
    group by agent, quarter_at
)

select
    agent,
    timezone($zone, quarter_at)::date as day,
    sum(successes)::bigint as successes,
    sum(judged)::bigint as judged,
    coalesce(max(last_at) >= $provisional_since::timestamptz, false) as is_provisional
from quarters
group by agent, day
order by agent, day;
