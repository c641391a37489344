-- One row for each agent and step that has a schema, or that the runtime itself could not parse.
-- A retry is the next run of the same step in the turn, after an invalid one.
-- Needs: audited_steps
set variable watched = $names::varchar[] || (
    select coalesce(list(distinct name), [])
    from audited_steps
    where failure_reason = 'Malformed response'
);

with checked as (
    select unnest($keys::varchar[])::uuid as key, unnest($problems::varchar[]) as problem
),

attempts as not materialized (
    select
        agent,
        name as step,
        type,
        key,
        session_id,
        interaction_key,
        started_at,
        ended_at,
        if(failure_reason = 'Malformed response', 'malformed', problem) as problem
    from audited_steps
    left join checked using (key)
    where
        len(getvariable('watched')) > 0
        and list_contains(getvariable('watched'), name)
        and type in ('LLM_STEP', 'ACTION_STEP')
        and coalesce(failure_reason, 'Malformed response') = 'Malformed response'
),

totals as (
    select
        agent,
        step,
        step in (select unnest($names::varchar[])) as has_schema,
        count(*) filter (problem is distinct from 'unseen') as responses,
        count(*) filter (problem <> 'unseen') as invalid,
        count(*) filter (problem = 'malformed') as malformed,
        count(*) filter (problem = 'missing') as missing_fields,
        count(*) filter (problem = 'type') as wrong_types,
        count(*) filter (problem = 'other') as other_faults,
        count(*) filter (problem = 'unseen') as unseen,
        max(started_at) filter (problem <> 'unseen') as last_at
    from attempts
    group by agent, step
),

-- Only turns with an invalid response need their steps put in order.
troubled as (
    select
        *,
        problem <> 'unseen'
        and lead(key) over (partition by interaction_key, type, step order by started_at, key)
            is not null as is_retried
    from attempts
    where interaction_key in (
        select interaction_key from sf_steps where failure_reason = 'Malformed response'
        union all
        select interaction_key
        from sf_steps
        semi join (from checked where problem <> 'unseen') using (key)
    )
),

turns as (
    select
        agent,
        step,
        session_id,
        count(*) filter (is_retried) as retries,
        sum(seconds_between(started_at, ended_at)::decimal(18, 3)) filter (is_retried) as seconds
    from troubled
    where problem <> 'unseen'
    group by agent, step, session_id, interaction_key
)

select
    totals.*,
    coalesce(sum(retries), 0)::bigint as retries,
    coalesce(sum(seconds), 0)::double as retry_seconds,
    count(*) filter (retries > $most_retries) as loops,
    examples(session_id) as example_sessions
from totals
left join turns using (agent, step)
group by all
order by invalid desc, agent, step;
