-- One row for each problem with test cases, by their newest results. Where several cases have one
-- utterance, as many of its newest results count.
with cases as (
    select
        problem_id,
        utterance_hash,
        agent,
        started_at,
        row_number() over (partition by problem_id, utterance_hash order by number) as place
    from problem_cases
    inner join conversation_facts using (session_key)
),

asked as (
    select
        unnest($sessions::varchar[]) as session_id,
        unnest($utterances::varchar[]) as utterance,
        unnest($loads::bigint[]) as load_id
),

results as (
    select
        md5_number_lower(utterance) as utterance_hash,
        agent,
        result,
        tested_at,
        load_id,
        row_number() over (
            partition by agent, utterance_hash order by tested_at desc, load_id desc, result
        ) as place
    from test_results
    inner join asked using (session_id)
)

select
    problem_id,
    count(*) as cases,
    count(*) filter (result = 'pass') as passed,
    count(*) filter (result = 'fail') as failed,
    max(tested_at) as tested_at,
    max(load_id) = (select last_load_id from afaudit_store) as is_just_loaded
from cases
left join results
    on
        (cases.agent, cases.utterance_hash, cases.place)
        = (results.agent, results.utterance_hash, results.place)
        -- A test from before the failure says nothing of its mending.
        and tested_at >= started_at
group by problem_id
order by problem_id;
