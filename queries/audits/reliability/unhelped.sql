-- One row for each agent with successes, and how many of those did not help: the user was left with
-- a refusal, went round in circles, or rated it bad.
-- Needs: audited, ratings
with successes as not materialized (
    select *, (is_left_refused or is_looping or is_bad) is true as is_unhelped
    from audited
    left join ratings using (session_key)
    where is_success
),

totals as (
    select
        agent,
        count(*) as successes,
        count(*) filter (is_unhelped) as unhelped,
        count(*) filter (is_left_refused) as refused,
        count(*) filter (is_looping) as looping,
        count(*) filter (is_bad) as rated_bad,
        count(*) filter (not has_wording) as without_text
    from successes
    group by agent
),

examples as (
    select agent, min(session_id, 3) as example_sessions
    from conversation_facts
    where session_key in (select session_key from successes where is_unhelped)
    group by agent
)

select * replace (coalesce(example_sessions, []) as example_sessions)
from totals
left join examples using (agent)
order by agent;
