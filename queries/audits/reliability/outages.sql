-- One row for each stretch in which one culprit kept failing. The search for them is in Python.
-- Needs: placed_failures
with stretches as (
    select unnest(
        $stretches::struct(
            agent varchar,
            culprit varchar,
            started_at timestamptz,
            last_failed_at timestamptz,
            ended_at timestamptz,
            turns bigint,
            is_settled boolean
        )[],
        max_depth := 2
    )
)

select
    agent,
    culprit,
    started_at,
    last_failed_at,
    ended_at,
    mode(cause order by cause) as cause,
    mode(reason order by reason) as reason,
    mode(step order by step) as step,
    count(*) as failed_turns,
    turns,
    count(distinct session_id) as conversations,
    case
        when list_max(map_values(histogram(topic))) >= 0.9 * count(*) then mode(topic order by topic)
    end as topic,
    if(culprit like 'action %', min(step), null) as action,
    is_settled,
    examples(session_id) as example_sessions,
    -- For each failed turn that is part of an incident, when that began.
    coalesce(list(incident_started_at) filter (incident_started_at is not null), []) as incidents
from stretches
inner join placed_failures using (agent, culprit)
where asked_at between started_at and last_failed_at
group by agent, culprit, started_at, last_failed_at, ended_at, turns, is_settled
order by started_at, agent, culprit;
