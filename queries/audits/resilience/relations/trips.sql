-- One row for each time that a breaker opened.
-- Needs: audited_steps, breaker_states, guards
create or replace temp table trips as
with spans as (
    select
        service,
        trip,
        min(started_at) as opened_at,
        arg_max_null(ended_at, started_at) as closed_at
    from breaker_states
    where phase <> 'CLOSED'
    group by service, trip
    having bool_or(phase = 'OPEN')
),

-- Two seconds' grace, for calls that were already on their way.
leaks as (
    select service, trip, count(*) as calls, examples(session_id) as example_sessions
    from (from breaker_states where phase = 'OPEN') as open
    inner join audited_steps as steps
        on steps.started_at > open.started_at + interval 2 seconds
        and steps.started_at < coalesce(open.ended_at, 'infinity') - interval 2 seconds
    where getvariable('breakers_known_since') is not null and guards(service, agent, type, name)
    group by service, trip
)

select
    service,
    opened_at,
    closed_at,
    seconds_between(opened_at, closed_at) as open_seconds,
    count(*) over (partition by service order by opened_at range interval 15 minutes preceding) >= 3
        as is_flapping,
    coalesce(calls, 0) as calls_while_open,
    coalesce(example_sessions, []) as example_sessions
from spans
left join leaks using (service, trip);
