-- One row for each time that a breaker left Closed, with the calls that were made while it was Open.
create or replace temp table breaker_states as
select
    service,
    replace(replace(replace(state, '_', ''), '-', ''), ' ', '') as phase,
    occurred_at as started_at,
    lead(occurred_at) over in_order as ended_at,
    count(*) filter (state = 'CLOSED') over in_order as trip
from sf_breaker_log
window in_order as (partition by service order by occurred_at, state = 'CLOSED', key);

-- A breaker guards the action or the agent that it is named after, or else every model call.
create or replace temp macro guards(service, agent, step_type, step) as
    if(step_type = 'ACTION_STEP', service = step, step_type = 'LLM_STEP' and (
        service = agent
        or service ~ '(?i)(^|[^a-z])(llm|model|einstein|agentforce|gpt)'
        or list_contains(getvariable('llm_services'), service)
    ));

set variable llm_services = $llm_services::varchar[];

create or replace temp table trips as
with spans as (
    select service, trip, min(started_at) as opened_at, arg_max_null(ended_at, started_at) as closed_at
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
    where guards(service, agent, type, name)
    group by service, trip
)

select
    service,
    opened_at,
    closed_at,
    seconds_between(opened_at, closed_at) as open_seconds,
    count(*) over (partition by service order by opened_at range interval 15 minutes preceding) >= 3 as is_flapping,
    coalesce(calls, 0) as calls_while_open,
    coalesce(example_sessions, []) as example_sessions
from spans
left join leaks using (service, trip);

create or replace temp view window_trips as
from trips where opened_at < getvariable('until') and coalesce(closed_at, 'infinity') > getvariable('since');

-- Before this, no breaker's silence means anything.
set variable breakers_known_since = (select min(started_at) from breaker_states);

from window_trips order by opened_at, service;
