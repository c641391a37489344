-- One row for each problem with test cases, by their newest results. Where several cases have one
-- utterance, as many of its newest results count.
with cases as (
    select *, row_number() over (partition by problem_id, utterance_hash order by number) as place
    from problem_cases
),

asked as (
    select session_id, arg_max(content, sent_at) as utterance, max(load_id) as load_id
    from sf_messages
    where type = 'INPUT' and session_id in (select session_id from sf_test_results)
    group by session_id
),

results as (
    select
        md5_number_lower(trim(utterance)) as utterance_hash,
        result,
        tested_at,
        load_id,
        row_number() over (
            partition by utterance_hash order by tested_at desc, load_id desc, result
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
left join results using (utterance_hash, place)
group by problem_id
order by problem_id;
