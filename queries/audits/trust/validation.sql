-- One row for each agent and step that has a schema, or that the runtime itself could not parse.
-- A retry is the next run of the same step in the turn, after an invalid one.
with checked as (
    select unnest($keys::varchar[])::uuid as key, unnest($problems::varchar[]) as problem
),

watched as (
    select unnest($names::varchar[]) as name
    union
    select name from audited_steps where failure_reason = 'Malformed response'
),

attempts as (
    select
        agent,
        name,
        session_id,
        interaction_key,
        seconds_between(started_at, ended_at) as seconds,
        if(failure_reason = 'Malformed response', 'malformed', problem) as problem,
        name in (select unnest($names::varchar[])) as has_schema,
        lead(key) over (
            partition by interaction_key, type, name order by started_at, key
        ) is not null as has_next
    from audited_steps
    left join checked using (key)
    where
        name in (from watched) and type in ('LLM_STEP', 'ACTION_STEP')
        and coalesce(failure_reason, 'Malformed response') = 'Malformed response'
),

turns as (
    select
        agent,
        name,
        has_schema,
        session_id,
        count(*) filter (problem is distinct from 'unseen') as responses,
        count(*) filter (problem = 'unseen') as unseen,
        count(*) filter (problem = 'malformed') as malformed,
        count(*) filter (problem = 'missing') as missing_fields,
        count(*) filter (problem = 'type') as wrong_types,
        count(*) filter (problem = 'other') as other_faults,
        malformed + missing_fields + wrong_types + other_faults as invalid,
        count(*) filter (problem <> 'unseen' and has_next) as retries,
        sum(seconds::decimal(18, 3)) filter (problem <> 'unseen' and has_next) as seconds
    from attempts
    group by agent, name, has_schema, session_id, interaction_key
)

select
    agent,
    name as step,
    has_schema,
    sum(columns([
        'responses', 'invalid', 'malformed', 'missing_fields', 'wrong_types', 'other_faults',
        'unseen', 'retries'
    ]))::bigint,
    coalesce(sum(seconds), 0)::double as retry_seconds,
    count(*) filter (retries > $most_retries) as loops,
    examples(if(invalid > 0, session_id, null)) as example_sessions
from turns
group by agent, name, has_schema
order by sum(invalid) desc, agent, step;
