-- One row for each agent version, in the order that they came. One with only test results comes
-- when its first test ran.
with live as (
    select
        agent,
        version,
        min(started_at) as released_at,
        -- A version is out of use once the agent has run for an hour without it.
        case when max(started_at) + interval 1 hour < max(max(started_at)) over (partition by agent)
            then max(started_at)
        end as retired_at,
        count(*) as conversations,
        count(*) filter (in_window(started_at)) as in_window
    from conversation_facts
    where
        version is not null
        and is_wanted(agent, is_test)
        and not is_impossible_trace_time(started_at)
    group by agent, version
),

-- What ran just before a version is not the next older one, if that had been rolled back.
predecessors as (
    select live.agent, live.version, list_mode(arg_max(earlier.version, started_at, 21)) as previous
    from live
    inner join conversation_facts as earlier
        on live.agent = earlier.agent and earlier.started_at < released_at
    where
        earlier.version is not null
        and is_wanted(earlier.agent, is_test)
        and earlier.started_at > released_at - interval 7 days
    group by live.agent, live.version
),

tested as (
    select agent, version, min(tested_at) as tested_at
    from test_results
    where version is not null and is_audited(agent)
    group by agent, version
)

select
    agent,
    version,
    coalesce(released_at, tested_at) as released_at,
    retired_at,
    coalesce(conversations, 0) as conversations,
    coalesce(in_window, 0) as in_window,
    case when conversations > 0 then coalesce(
        previous,
        lag(version) over (partition by agent, conversations > 0 order by live.released_at, version)
    ) end as previous
from live
left join predecessors using (agent, version)
full join tested using (agent, version)
order by agent, coalesce(released_at, tested_at), version;
