-- One row for each agent version with production traffic in the window, in the order that they
-- came.
with releases as (
    select
        agent,
        version,
        min(started_at) as released_at,
        count(*) filter (in_window(started_at)) as conversations
    from conversation_facts
    where version is not null and is_wanted(agent, is_test) and started_at < getvariable('until')
    group by agent, version
)

select *, lag(version) over (partition by agent order by released_at, version) as previous
from releases
qualify previous is not null and conversations > 0
order by agent, released_at, version;
