-- A chain is the tiers that one request went down. A new one starts after a success, or at a tier
-- no lower.
create or replace temp table tier_attempts as
with logged as (
    select
        log.session_id,
        correlation_id,
        tier,
        list_position(['PRIMARY', 'REDUCED', 'RULES', 'HUMAN'], tier) as depth,
        is_success,
        is_context_passed,
        occurred_at,
        log.key,
        coalesce(agent, '(unknown)') as agent,
        is_test,
        lag(is_success) over in_order or depth <= lag(depth) over in_order and (
            depth = 1 or depth < lag(depth) over in_order
        ) as is_new_chain
    from sf_fallback_log as log
    left join conversation_facts using (session_key)
    window in_order as (
        partition by log.session_id, correlation_id order by occurred_at, depth, log.key
    )
),

numbered as (
    select
        *,
        count(*) filter (is_new_chain) over (
            partition by session_id, correlation_id order by occurred_at, depth, key
        ) as chain
    from logged
)

from numbered
where is_wanted(agent, is_test)
qualify in_window(min(occurred_at) over (partition by session_id, correlation_id, chain));

create or replace temp table chains as
select
    agent,
    session_id,
    bool_or(is_success) is true as is_served,
    arg_max(tier, depth) as last_tier
from tier_attempts
group by agent, session_id, correlation_id, chain;

-- One row for each state that a breaker was in.
create or replace temp table breaker_states as
select
    service,
    replace(replace(replace(state, '_', ''), '-', ''), ' ', '') as phase,
    occurred_at as started_at,
    lead(occurred_at) over in_order as ended_at,
    count(*) filter (state = 'CLOSED') over in_order as trip
from sf_breaker_log
window in_order as (partition by service order by occurred_at, state = 'CLOSED', key);

-- Before this, no breaker's silence means anything.
set variable breakers_known_since = (select min(started_at) from breaker_states);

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

create or replace temp view window_trips as
from trips
where opened_at < getvariable('until') and coalesce(closed_at, 'infinity') > getvariable('since');
