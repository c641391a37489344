-- One row for each incident of the kind that a breaker is for, if one guards what failed.
-- Needs: breaker_states, guards, trips
with outages as (
    select *, if(cause = 'llm_unavailable', 'LLM_STEP', 'ACTION_STEP') as step_type
    from (
        select unnest(
            $incidents::struct(
                agent varchar, cause varchar, step varchar,
                started_at timestamptz, last_failed_at timestamptz, ended_at timestamptz
            )[],
            max_depth := 2
        )
    )
    where
        cause in ('llm_unavailable', 'action_error', 'timeout')
        and in_window(started_at)
        and last_failed_at >= getvariable('breakers_known_since')
)

select
    agent,
    started_at,
    cause,
    greatest(seconds_between(started_at, min(opened_at)), if(min(opened_at) is null, null, 0))
        as time_to_trip_seconds
from outages
inner join (select distinct service from breaker_states) as breakers
    on guards(breakers.service, agent, step_type, step)
left join trips
    on breakers.service = trips.service
    and opened_at <= coalesce(ended_at, 'infinity')
    and coalesce(closed_at, 'infinity') >= started_at
group by agent, started_at, cause
order by started_at, agent;
