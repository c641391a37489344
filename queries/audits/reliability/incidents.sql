-- One row for each incident, with the commonest way that its turns failed.
-- Needs: incident_spans, placed_failures
with failures as (
    select *, incident_started_at as started_at
    from placed_failures
    where incident_started_at is not null
),

totals as (
    select
        agent,
        started_at,
        count(*) as failed_turns,
        count(distinct session_id) as conversations,
        mode(topic order by topic) as topic,
        mode(step order by step) filter (error_step_type = 'ACTION_STEP') as action,
        -- Each is named only if nearly all of the failures have it.
        list_max(map_values(histogram(topic))) >= 0.9 * count(*) as has_one_topic,
        list_max(map_values(histogram(step) filter (error_step_type = 'ACTION_STEP')))
        >= 0.9 * count(*) as has_one_action
    from failures
    group by agent, started_at
),

modes as (
    select
        agent,
        started_at,
        cause,
        reason,
        step,
        count(*) as turns_in_mode,
        sum(count(*)) over (partition by agent, started_at, cause) as turns_in_cause,
        examples(session_id) as example_sessions
    from failures
    group by agent, started_at, cause, reason, step
),

likeliest as (
    select distinct on (agent, started_at) *
    from modes
    order by agent, started_at, turns_in_cause desc, cause, turns_in_mode desc, reason, step
)

select
    agent,
    started_at,
    detected_at,
    last_failed_at,
    ended_at,
    cause,
    reason,
    step,
    failed_turns,
    turns,
    conversations,
    if(has_one_topic, topic, null) as topic,
    if(has_one_action, action, null) as action,
    is_settled,
    example_sessions
from incident_spans
inner join totals using (agent, started_at)
inner join likeliest using (agent, started_at)
order by started_at, agent;
